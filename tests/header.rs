//! The committed header is what cbindgen generates.

use std::{env, fs};

const HEADER: &str = "include/kernfold.h";

#[test]
fn header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let mut generated = Vec::new();
    let bindings = builder.with_src("src/ffi/mod.rs").generate().unwrap();
    bindings.write(&mut generated);

    if env::var_os("KERNFOLD_WRITE_HEADER").is_some() {
        fs::write(HEADER, &generated).unwrap();
    }
    assert!(fs::read(HEADER).unwrap() == generated, "{HEADER} is stale: run `make header`");
}
