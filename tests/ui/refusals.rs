//! What the compiler says about programs that it refuses.
//!
//! rustc's notes depend on the library's features, so this is a crate of its own, which fixes them.
//! After a deliberate change, `TRYBUILD=overwrite cargo test -p ui` rewrites the `.stderr` files.

#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
