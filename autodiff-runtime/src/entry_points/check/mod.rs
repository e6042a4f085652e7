//! `f::check`: derivatives against finite differences of the plain function.

mod checker;
mod differences;
mod error;
mod random;
pub mod scalar;
mod second;
mod trial;

pub use error::CheckError;
pub use trial::{Task, Trial};

use alloc::vec;
use checker::Checker;
use trial::{Order, Run};

/// Checks the function that `run` calls.
pub fn check(
    function: &'static str,
    has_second_order: bool,
    run: Run<'_>,
) -> Result<(), CheckError> {
    let error = |findings| CheckError { function, findings };
    let mut checker =
        Checker::new(&mut *run, Order::First).map_err(|finding| error(vec![finding]))?;
    let mut findings = checker.search();
    let Checker {
        inputs, outputs, ..
    } = checker;
    if let (true, [], &[value]) = (has_second_order, &findings[..], &outputs.values[..]) {
        findings = second::findings(run, &inputs, value);
    }
    if findings.is_empty() {
        Ok(())
    } else {
        Err(error(findings))
    }
}
