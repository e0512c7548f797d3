//! The `rps` command.

fn main() -> std::process::ExitCode {
    rps_client::main()
}
