//! Generates the Rust API from the `.proto` files, with protox so that nobody needs `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rps");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut compiler = protox::Compiler::new(["."])?;
    // Source info carries the comments, which reflection serves as the API reference.
    compiler.include_source_info(true);
    compiler.include_imports(true);
    compiler.open_files([
        "rps/v1/game_service.proto",
        "rps/v1/tournament_service.proto",
    ])?;

    // `src/lib.rs` includes these two files, as `FILE_DESCRIPTOR_SET` and `METHODS`.
    fs::write(
        out_dir.join("descriptors.bin"),
        compiler.encode_file_descriptor_set(),
    )?;
    let method_names = method_names(&compiler);
    fs::write(out_dir.join("methods.rs"), format!("&{method_names:?}"))?;

    tonic_prost_build::configure()
        .codec_path("crate::codec::SmallBuffers")
        // With default stubs, a test's mock of a service implements only the RPCs that it needs.
        .generate_default_stubs(true)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// The name of every RPC of every service.
fn method_names(compiler: &protox::Compiler) -> Vec<String> {
    let mut names = Vec::new();
    for file in compiler.file_descriptor_set().file {
        for service in file.service {
            for method in service.method {
                names.push(method.name().to_owned());
            }
        }
    }
    names
}
