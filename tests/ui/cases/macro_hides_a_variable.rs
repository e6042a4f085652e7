use differentiate::prelude::*;

// Under a condition, it is not expanded.
#[cfg(all())]
macro_rules! push_one {
    ($list:ident) => { let mut $list = $list.clone(); $list.push(1.0); };
}

#[differentiate]
fn by_count(x: f64) -> f64 {
    let list = vec![2.0];
    push_one!(list);
    list.len() as f64 * x
}

fn main() {}
