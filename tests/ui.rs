//! What the compiler says about programs that it refuses.
//!
//! After a deliberate change, `TRYBUILD=overwrite cargo test --test ui` rewrites the `.stderr` files.

#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
