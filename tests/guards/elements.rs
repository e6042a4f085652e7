//! Impls of `Index` and `IndexMut`.

use crate::assert_refused;
use differentiate::prelude::*;
use std::ops::{Index, IndexMut, Range};

#[derive(Clone, Differentiable)]
struct Part {
    mass: f64,
    history: Vec<f64>,
}

#[differentiate]
impl Part {
    fn grow(&mut self, by: f64) {
        self.mass += by;
    }

    fn product(&self, other: &Part) -> f64 {
        self.mass * other.mass
    }
}

#[derive(Differentiable)]
struct Pair {
    parts: Vec<Part>,
    /// How far from the element that is read lies the one that is written.
    offset: usize,
}

#[differentiate]
impl Index<usize> for Pair {
    type Output = Part;

    fn index(&self, i: usize) -> &Part {
        &self.parts[i]
    }
}

impl IndexMut<usize> for Pair {
    fn index_mut(&mut self, i: usize) -> &mut Part {
        &mut self.parts[(i + self.offset) % 2]
    }
}

#[differentiate(wrt(x))]
fn stored(x: f64, offset: usize, way: usize) -> f64 {
    let part = Part {
        mass: 0.0,
        history: vec![0.0],
    };
    let mut pair = Pair {
        parts: vec![part; 2],
        offset,
    };
    match way {
        0 => pair[0].mass = x,
        1 => pair[0].mass += x,
        2 => pair[0].grow(x),
        3 => pair[0].history.push(x),
        4 => pair[0].history.iter_mut().for_each(|past| *past = x),
        5 => {
            let chosen = &mut pair[0];
            chosen.mass = x;
        }
        _ => {
            let Part { ref mut mass, .. } = pair[0];
            *mass = x;
        }
    }
    pair[0].mass + pair[0].history.iter().sum::<f64>()
}

#[test]
fn an_index_mut_that_disagrees_with_its_index_is_refused() {
    let expected = [
        "elements.rs",
        "`IndexMut` chose another",
        "#[differentiate]",
    ];
    for way in 0..7 {
        println!("way {way}");
        assert_refused(|| stored::grad(3.0, 1, way), &expected);
        assert_refused(|| stored::jvp(3.0, 1, way, 1.0), &expected);
        assert_eq!(stored::grad(3.0, 0, way), 1.0);
    }
}

#[test]
fn the_check_borrows_and_moves_no_more_than_the_write() {
    #[differentiate]
    fn double(run: &mut [f64]) {
        run[0] *= 2.0;
    }

    #[differentiate(wrt(x))]
    fn shuffled(x: f64, run: Range<usize>) -> f64 {
        let part = Part {
            mass: x,
            history: vec![x, x],
        };
        let mut pair = Pair {
            parts: vec![part; 2],
            offset: 0,
        };
        let other = &pair[1];
        let product = pair[0].product(other) * other.mass;
        let mass = &pair[1].mass;
        pair[0].mass *= *mass;
        let mass = &pair[1].mass;
        pair[0].history[1] = 2.0 * *mass;
        double(&mut pair[0].history[run]);
        product + pair[0].mass + pair[0].history[0] + pair[0].history[1]
    }
    assert_eq!(shuffled::grad(3.0, 0..1), 27.0 + 6.0 + 2.0 + 2.0);
}

#[test]
fn an_index_mut_that_disagrees_on_boxes_or_options_is_refused() {
    #[derive(Differentiable)]
    struct Mirror<T>(Vec<T>, usize);

    #[differentiate]
    impl<T: Differentiable> Index<usize> for Mirror<T> {
        type Output = T;

        fn index(&self, i: usize) -> &T {
            &self.0[i]
        }
    }

    impl<T: Differentiable> IndexMut<usize> for Mirror<T> {
        fn index_mut(&mut self, i: usize) -> &mut T {
            &mut self.0[i ^ self.1]
        }
    }

    #[differentiate]
    fn boxed(x: f64, offset: usize) -> f64 {
        let part = Box::new(Part {
            mass: 0.0,
            history: Vec::new(),
        });
        let mut parts = Mirror(vec![part; 2], offset);
        parts[0].grow(x);
        parts[0].mass
    }

    #[differentiate]
    fn optional(x: f64, offset: usize) -> f64 {
        let mut slots = Mirror(vec![Some(x), Some(x * x)], offset);
        slots[0].take().unwrap()
    }
    assert_eq!((boxed::grad(3.0, 0), optional::grad(3.0, 0)), (1.0, 1.0));
    assert_refused(|| boxed::grad(3.0, 1), &["`IndexMut` chose another"]);
    assert_refused(|| optional::grad(3.0, 1), &["`IndexMut` chose another"]);
}
