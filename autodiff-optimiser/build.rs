//! A debug build never calls the optimiser, so it need not compile it.
//!
//! A profile may give macros other settings than the user's crate. Both signs must agree, so that nothing
//! which inherits from `release` goes without. `absent.rs` answers where a debug build asks after all.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(debug_build)");
    if env::var("PROFILE").as_deref() == Ok("debug")
        && env::var("CARGO_CFG_DEBUG_ASSERTIONS").is_ok()
    {
        println!("cargo::rustc-cfg=debug_build");
    }
}
