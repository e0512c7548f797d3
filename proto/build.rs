//! Generates the Rust API from the `.proto` files, with protox so that nobody needs `protoc`.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rps");
    let mut compiler = protox::Compiler::new(["."])?;
    // Source info carries the comments, which reflection serves as the API reference.
    compiler.include_source_info(true).include_imports(true).open_file("rps/v1/game_service.proto")?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .codec_path("crate::codec::SmallBuffers")
        .type_attribute(".", "#[non_exhaustive]")
        // So that a new RPC breaks nobody who implements the service, as a mock does.
        .generate_default_stubs(true)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
