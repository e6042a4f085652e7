//! A boxed recursive enum, built in a loop and evaluated by a recursive method.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[derive(Clone, Differentiable)]
enum Tree {
    Leaf(f64),
    Add(Box<Tree>, Box<Tree>),
    Scale { by: f64, of: Box<Tree> },
    All(Vec<Tree>),
}

#[differentiate]
impl Tree {
    fn eval(&self) -> f64 {
        match self {
            Tree::Leaf(v) => *v,
            Tree::Add(a, b) => a.eval() + b.eval(),
            Tree::Scale { by, of } => by * of.eval().sin(),
            Tree::All(parts) => parts.iter().map(|p| p.eval()).product(),
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut t = Tree::Leaf(x[0]);
    for &v in &x[1..] {
        t = Tree::Scale {
            by: v,
            of: Box::new(Tree::Add(Box::new(t.clone()), Box::new(Tree::Leaf(v)))),
        };
    }
    Tree::All(vec![t.clone(), t, Tree::Leaf(x[2])]).eval()
}
