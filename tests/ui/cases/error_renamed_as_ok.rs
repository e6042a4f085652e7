use differentiate::prelude::*;

macro_rules! import { ($old:ident, $new:ident) => { use Result::$old as $new; } }
import!(Err, Ok);

#[differentiate]
fn reported(x: f64) -> f64 {
    let outcome: Result<f64, f64> = Ok(x);
    match outcome { Err(value) => value, _ => 0.0 }
}

fn main() {}
