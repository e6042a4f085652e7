//! `f::trace`: the graph, the variables, anomalies and pictures. The expected numbers are closed forms.
#![deny(warnings)]

mod support;

use differentiate::inspect::{Sweep, Trace};
use differentiate::prelude::*;
use std::ops::{Index, IndexMut, Mul};
use support::assert_same;
use support::panics::panic_of;

/// Each operation, with the names of what it reads.
fn formulas(trace: &Trace) -> Vec<String> {
    let name = |&at: &usize| {
        let node = &trace.nodes()[at];
        node.name().unwrap_or(node.operation()).to_owned()
    };
    let operations = trace
        .nodes()
        .iter()
        .filter(|node| node.operation() != "input");
    let formula = |node: &differentiate::inspect::Node| {
        let sources: Vec<_> = node
            .operands()
            .iter()
            .flat_map(|operand| operand.sources())
            .map(name)
            .collect();
        format!("{}({})", node.operation(), sources.join(" "))
    };
    operations.map(formula).collect()
}

#[track_caller]
fn assert_variable(trace: &Trace, name: &str, value: &[f64], gradient: &[f64]) {
    let variable = trace
        .variable(name)
        .unwrap_or_else(|| panic!("no `{name}` in\n{trace}"));
    assert_same(variable.value(), value);
    assert_same(variable.gradient(), gradient);
}

#[test]
fn a_table_of_nodes() {
    const LINE: u32 = line!() + 2;
    #[differentiate]
    fn f(a: f64, b: f64) -> f64 {
        let c = a * b;
        (c + 1.0).powi(2)
    }

    let (first, second, third) = (LINE, LINE + 1, LINE + 2);
    assert_eq!(
        f::trace(2.0, 3.0).to_string(),
        format!(
            "node  name  operation    value  gradient  where
#0    a     input            2        42  f:{first}
#1    b     input            3        28  f:{first}
#2    c     #0 * #1          6        14  f:{second}
#3          #2 + 1           7        14  f:{third}
#4    f     powi(#3, 2)     49         1  f:{third}
"
        )
    );
}

#[differentiate]
fn square(x: f64) -> f64 {
    let product = x * x;
    product + 0.0
}

#[test]
fn variables_by_name() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let collected: Vec<f64> = x
            .iter()
            .map(|&x| if x > 0.0 { 2.0 * x } else { 0.0 })
            .collect();
        let (mut filled, mut pushed) = (vec![0.0; 2], Vec::new());
        for i in 0..2 {
            filled[i] = square(collected[i] + 1.0);
            pushed.push(3.0 * filled[i]);
        }
        pushed.push(7.0);
        let mut total = 0.0;
        for term in &pushed {
            total += term;
        }
        total += 1.0;
        let (half, _) = (checkpoint(|| 0.5 * total), 0);
        half
    }

    let trace = f::trace(&[1.0, -1.0]);
    assert_eq!(trace.value(), 19.0);
    assert_variable(&trace, "x", &[1.0, -1.0], &[18.0, 0.0]);
    assert_variable(&trace, "collected", &[2.0, 0.0], &[9.0, 3.0]);
    assert_variable(&trace, "filled", &[9.0, 1.0], &[1.5, 1.5]);
    assert_variable(&trace, "pushed", &[27.0, 3.0, 7.0], &[0.5; 3]);
    assert_variable(&trace, "total", &[38.0], &[0.5]);
    assert_variable(&trace, "half", &[19.0], &[1.0]);
    let products: Vec<f64> = trace
        .history("product")
        .map(|variable| variable.value()[0])
        .collect();
    assert_eq!(products, [9.0, 1.0]);
    assert_eq!(
        trace.variable("product").unwrap().location().function,
        "square"
    );
    assert!(trace.variable("missing").is_none());
}

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiate]
impl Mul<f64> for Point {
    type Output = Point;
    fn mul(self, by: f64) -> Point {
        Point {
            x: self.x * by,
            y: self.y,
        }
    }
}

#[differentiate]
impl Point {
    fn lift(&mut self, by: f64) {
        self.y += by.exp();
    }
}

#[test]
fn edges_pass_through_structs_calls_and_closures() {
    #[differentiate]
    fn apply(mut g: impl FnMut(f64) -> f64, x: f64) -> f64 {
        g(x)
    }

    #[differentiate]
    fn f(p: Point, k: f64) -> f64 {
        let mut q = p * k;
        q.lift(k);
        let mut seen = 1.0;
        let y = apply(
            |y| {
                seen = y.cos();
                y - q.x
            },
            q.y,
        );
        y / seen
    }

    let trace = f::trace(Point { x: 2.0, y: -1.0 }, 0.0);
    assert_eq!(
        formulas(&trace),
        [
            "*(p.x k)",
            "exp(k)",
            "+(p.y exp)",
            "cos(self.y)",
            "-(self.y q.x)",
            "/(y seen)"
        ]
    );
    assert_variable(&trace, "p", &[2.0, -1.0], &[0.0, 1.0]);
    assert_variable(&trace, "q", &[0.0, 0.0], &[-1.0, 1.0]);
}

#[test]
fn edges_pass_through_an_index_impl() {
    #[derive(Differentiable)]
    struct Ring(Vec<f64>);

    #[differentiate]
    impl Index<usize> for Ring {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            &self.0[i % 3]
        }
    }

    #[differentiate]
    impl IndexMut<usize> for Ring {
        fn index_mut(&mut self, i: usize) -> &mut f64 {
            &mut self.0[i % 3]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut ring = Ring(x.to_vec());
        ring[3] = ring[4].sin();
        ring[0] * ring[5]
    }

    assert_eq!(
        formulas(&f::trace(&[1.0, 2.0, 3.0])),
        ["sin(x[1])", "*(ring[..] x[2])"]
    );
}

#[test]
fn edges_pass_through_the_items_and_captures_of_map() {
    #[derive(Differentiable)]
    struct Pair {
        items: [f64; 2],
    }

    #[differentiate]
    fn f(pair: &Pair, gain: f64) -> f64 {
        let scaled = pair.items.map(|item| gain * item);
        scaled[1] - scaled[0]
    }

    assert_eq!(
        formulas(&f::trace(&Pair { items: [1.0, 2.0] }, 3.0)),
        [
            "*(gain pair.items[0])",
            "*(gain pair.items[1])",
            "-(scaled[1] scaled[0])"
        ]
    );
}

#[test]
fn an_exponent_shows_where_the_type_of_its_base_does_not() {
    #[derive(Differentiable)]
    struct Square {
        side: f64,
    }

    #[differentiate]
    fn area(square: &Square) -> f64 {
        square.side.powi(2)
    }

    let table = area::trace(&Square { side: 3.0 }).to_string();
    assert!(table.contains("powi(#0, 2)"), "{table}");
}

#[test]
fn a_tensor_is_one_node() {
    #[differentiate(wrt(w))]
    fn f(w: &Tensor<f32>, x: &Tensor<f32>) -> f32 {
        let h = x.matmul(w);
        (&h * &h).sum()
    }

    let trace = f::trace(
        &Tensor::new(&[2, 2], &[1.0, 2.0, 3.0, 4.0]),
        &Tensor::new(&[2, 2], &[1.0, 0.0, 0.0, 2.0]),
    );
    assert_eq!(formulas(&trace), ["matmul(w)", "*(h h)", "sum(*)"]);
    assert_variable(&trace, "h", &[1.0, 2.0, 6.0, 8.0], &[2.0, 4.0, 12.0, 16.0]);
    assert_eq!(trace.gradient("h").unwrap().shape(), [2, 2]);
    assert_eq!(
        trace.gradient("w").unwrap().to_string(),
        "(2×2) from 2 to 32"
    );
}

#[test]
fn a_tensor_that_is_read_float_by_float() {
    #[differentiate]
    fn f(w: &Tensor<f64>) -> f64 {
        let h = w * 2.0;
        h[[0, 1]] * h[[0, 1]]
    }

    let trace = f::trace(&Tensor::new(&[2, 2], &[1.0, 2.0, 3.0, 4.0]));
    assert_eq!(formulas(&trace), ["*(w)", "*(h h)"]);
    assert_variable(&trace, "h", &[2.0, 4.0, 6.0, 8.0], &[0.0, 8.0, 0.0, 0.0]);
}

const ROOT: u32 = line!() + 3;
#[differentiate]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[differentiate]
fn roots(x: &[f64]) -> f64 {
    x.iter().map(|&x| 3.0 * root(x)).sum()
}

#[test]
fn anomalies_in_either_sweep() {
    let (file, call) = (file!(), ROOT + 5);
    let place = format!("\n  at {file}:{ROOT}, in `root`\n  called at {file}:{call}, in `roots`");
    let report = |x: &[f64]| {
        roots::trace(x)
            .anomaly()
            .map(|anomaly| (anomaly.sweep(), anomaly.to_string()))
    };

    assert_eq!(report(&[1.0, 4.0]), None);
    assert_eq!(
        report(&[1.0, -4.0, -9.0]),
        Some((
            Sweep::Forward,
            format!("forward sweep: sqrt(-4) gives NaN{place}")
        ))
    );
    assert_eq!(
        report(&[1.0, 0.0]),
        Some((
            Sweep::Backward,
            format!("backward sweep: sqrt(0) = 0 turns a gradient of 3 into inf{place}")
        ))
    );
    assert!(
        report(&[1.0, f64::NAN])
            .unwrap()
            .1
            .starts_with("the input `x[1]` is NaN")
    );
}

#[test]
fn anomalies_in_tensors_and_rules() {
    fn cube_root(x: f64) -> f64 {
        x.cbrt()
    }

    #[derivative(of = cube_root, result = y)]
    fn slope(x: f64, y: f64) -> f64 {
        y / (3.0 * x)
    }

    #[differentiate]
    fn f(w: &Tensor<f64>) -> f64 {
        cube_root(w.sqrt().sum() - 3.0)
    }

    for (w, culprit) in [([0.0, 1.0], "sqrt"), ([1.0, 4.0], "cube_root")] {
        let trace = f::trace(&Tensor::new(&[2], &w));
        let anomaly = trace.anomaly().unwrap();
        assert_eq!(
            (anomaly.sweep(), anomaly.node().operation()),
            (Sweep::Backward, culprit)
        );
    }
}

#[test]
fn the_gradient_of_a_constant_is_no_anomaly() {
    #[differentiate]
    fn power(x: f64, p: f64) -> f64 {
        x.powf(p)
    }

    #[differentiate]
    fn f(x: f64) -> f64 {
        power(x, 2.0)
    }

    assert!(power::trace(-3.0, 2.0).anomaly().is_some());
    assert!(f::trace(-3.0).anomaly().is_none());
}

#[test]
fn large_graphs_fold() {
    let boxes = |trace: &Trace| trace.to_dot().matches("shape=record").count();
    let small = roots::trace(&[1.0, 4.0]);
    assert_eq!(boxes(&small), small.nodes().len());

    let large = roots::trace(&[1.0; 500]);
    assert_eq!((large.nodes().len(), boxes(&large)), (2000, 2));
    assert!(
        large
            .to_svg()
            .contains(&format!(">loop at line {}: 1500 nodes<", ROOT + 5))
    );

    macro_rules! straight {
        ($($term:literal)*) => {
            #[differentiate]
            fn straight(x: f64) -> f64 {
                let mut y = x;
                $(y = (y * x + $term).sin().cos().tan().abs();)*
                y
            }
        };
    }
    straight!(0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9);
    assert_eq!(boxes(&straight::trace(0.5)), Trace::MAX_BOXES);
}

#[test]
fn names_need_not_be_ascii() {
    #[differentiate]
    fn twice(g: impl Fn(f64) -> f64, r#type: f64) -> f64 {
        g(g(r#type))
    }

    #[differentiate]
    fn f(größe: f64) -> f64 {
        twice(|x| x.sin(), größe)
    }

    let trace = f::trace(1.0);
    assert!(
        trace
            .to_dot()
            .contains("label=\"größe | value 1 | grad 0.36\"")
    );
    assert!(trace.to_svg().contains(">größe</text>"));
}

#[test]
fn a_panic_or_an_inner_trace_leaves_no_mark() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let inner = root::trace(4.0).value();
        let _ = std::panic::catch_unwind(f_of_nothing);
        x[0] * inner
    }

    #[differentiate]
    fn first(x: &[f64]) -> f64 {
        square(x[0])
    }

    fn f_of_nothing() {
        first::trace(&[]);
    }

    assert!(panic_of(f_of_nothing).message.contains("out of bounds"));
    assert_eq!(formulas(&f::trace(&[3.0])), ["*(x[0])"]);
}

#[cfg(feature = "rayon")]
#[test]
fn a_parallel_sum_is_one_node() {
    use rayon::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let squares: f64 = x.par_iter().map(|&x| square(x)).sum();
        squares.sqrt()
    }

    let trace = f::trace(&[3.0, 4.0]);
    assert_eq!(formulas(&trace).len(), 2);
    assert_variable(&trace, "squares", &[25.0], &[0.1]);
    assert_variable(&trace, "x", &[3.0, 4.0], &[0.6, 0.8]);
}
