//! What the compiler says about programs that it refuses.
//!
//! After a deliberate change, `TRYBUILD=overwrite cargo test --test ui` rewrites the `.stderr` files.

#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

#[test]
fn refusals_of_rayon() {
    let feature = if cfg!(feature = "rayon") { "on" } else { "off" };
    trybuild::TestCases::new().compile_fail(format!("tests/ui/rayon/feature_{feature}.rs"));
}
