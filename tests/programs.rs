//! Ordinary Rust programs in reverse and forward mode, judged against finite differences.

mod support;

macro_rules! judge {
    ($program:ident, $kind:ident) => {
        use crate::support::{assert_close, assert_same, axis, scaled};
        use $program::{X, f};

        #[test]
        fn reverse() {
            let want = expected_gradient!($program, $kind);
            // The second call runs on the memory that the first one left behind.
            for _ in 0..2 {
                let (value, gradient): (f64, Vec<f64>) = f::value_and_grad(X);
                assert_same(&[value], &[f(X)]);
                assert_close(&gradient, &want);
            }

            let mut sum = want.clone();
            f::grad_into(X, &mut sum[..]);
            assert_close(&sum, &scaled(&want, 2.0));

            let (_, pullback) = f::vjp(X);
            assert_close(&pullback(2.0), &scaled(&want, 2.0));
            assert_close(&pullback(1.0), &want);
        }

        /// A node that has a gradient must lead to the result, or the graph has lost an edge.
        #[cfg(feature = "inspect")]
        #[test]
        fn trace() {
            let trace = f::trace(X);
            let nodes = trace.nodes();
            let gradient: Vec<f64> = nodes[..X.len()].iter().map(|x| x.gradient()[0]).collect();
            assert_close(&gradient, &expected_gradient!($program, $kind));

            let mut is_used = vec![false; nodes.len()];
            let operands = nodes.iter().flat_map(|node| node.operands());
            for &source in operands.flat_map(|operand| operand.sources()) {
                is_used[source] = true;
            }
            let has_gradient = |at: &usize| nodes[*at].gradient().iter().any(|&d| d != 0.0);
            let mut ends = (0..nodes.len())
                .filter(|&at| !is_used[at])
                .filter(has_gradient);
            assert_eq!(ends.nth(1), None, "{trace}");
            assert!(trace.to_svg().contains("<rect x="));
        }

        #[test]
        fn forward() {
            let partial = |i| {
                let (value, tangent): (f64, f64) = f::jvp(X, &axis(X.len(), i));
                assert_same(&[value], &[f(X)]);
                tangent
            };
            let gradient: Vec<f64> = (0..X.len()).map(partial).collect();
            assert_close(&gradient, &expected_gradient!($program, $kind));
        }
    };
}

#[path = "support/programs.rs"]
mod programs;
