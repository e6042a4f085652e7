//! A loop that replaces a sequence holds on to few of them. The count is of this thread's bytes.

#[path = "../support/heap.rs"]
mod heap;

use differentiate::prelude::*;

/// The most bytes that `run` holds at once, on a thread that has kept none from earlier calls.
pub fn peak<R>(run: impl FnOnce() -> R + Send) -> isize {
    let measure = || heap::peak_of(|| drop(run())) as isize;
    std::thread::scope(|scope| scope.spawn(measure).join().unwrap())
}

#[differentiate]
fn constant(x: &[f64], steps: usize) -> f64 {
    let mut y = detach(x).to_vec();
    for _ in 0..steps {
        y = y.iter().map(|y| 0.5 * y + 0.1).collect();
    }
    y.iter().zip(x).map(|(y, x)| y * x).sum()
}

#[differentiate]
fn linear(x: &[f64], steps: usize) -> f64 {
    let mut y = x.to_vec();
    for _ in 0..steps {
        y = (0..y.len())
            .map(|i| 0.5 * y[i] + 0.5 * y[y.len() - 1 - i])
            .collect();
    }
    y.iter().map(|y| y * y).sum()
}

#[differentiate]
fn nested(x: &[f64], steps: usize) -> f64 {
    let mut rows = vec![detach(x).to_vec(); 2];
    for _ in 0..steps {
        rows = rows
            .iter()
            .map(|row| row.iter().map(|y| y.cos()).collect())
            .collect();
    }
    rows[1].iter().zip(x).map(|(y, x)| y * x).sum()
}

#[test]
#[cfg_attr(debug_assertions, ignore = "it is about the fast path")]
fn ten_times_the_steps_take_little_more_memory() {
    assert_fast!(constant);
    assert_fast!(linear);
    assert_fast!(nested);
    for gradient in [constant::grad, linear::grad, nested::grad] {
        let [few, many] = [40, 400].map(|steps| peak(|| gradient(&[0.5; 2000], steps)));
        assert!(many < 2 * few, "{few} bytes became {many}");
    }
}
