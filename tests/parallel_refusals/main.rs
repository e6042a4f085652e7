//! What the compiler says about the parts of rayon that it refuses.

#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("tests/parallel_refusals/cases.rs");
}
