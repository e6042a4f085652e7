//! `f::trace`: the computation graph of one call.
//!
//! With the feature `inspect`, each reverse sibling has a second body that reports every linear
//! statement to the `recorder`. Running those statements on `content`, in place of shadows, tells
//! where each operand came from. The gradients are the adjoints of the real backward sweep.

mod anomaly;
mod content;
mod dot;
mod graph;
#[doc(hidden)]
pub mod hooks;
mod picture;
mod recorder;
mod svg;
mod table;
mod values;

pub use anomaly::{Anomaly, Sweep};
pub use graph::{Node, Operand, SourceLine, Variable};
pub use values::Values;

use alloc::vec::Vec;
use graph::Group;

/// The operations of one call, each with its value and the gradient of the result by it.
///
/// It prints as a table.
#[derive(Clone, Debug)]
pub struct Trace {
    value: f64,
    nodes: Vec<Node>,
    groups: Vec<Group>,
    variables: Vec<Variable>,
    anomaly: Option<Anomaly>,
}

impl Trace {
    /// The most boxes that a picture has. Loops, calls and inputs are folded, innermost first, to fit.
    pub const MAX_BOXES: usize = 48;

    /// What the function returned.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The differentiated inputs, and then the operations on them in the order that they ran.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every value that a variable of this name has had, in any function, oldest first.
    pub fn history(&self, name: &str) -> impl Iterator<Item = &Variable> {
        self.variables
            .iter()
            .filter(move |variable| variable.name == name)
    }

    /// The last value of a variable. Of several with this name, the one inside the fewest calls and loops.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.history(name)
            .max_by_key(|variable| core::cmp::Reverse(variable.depth))
    }

    /// The gradient of [`Trace::variable`].
    pub fn gradient(&self, name: &str) -> Option<&Values> {
        Some(self.variable(name)?.gradient())
    }

    /// The first operation that made a NaN or an infinity, in either sweep.
    pub fn anomaly(&self) -> Option<&Anomaly> {
        self.anomaly.as_ref()
    }
}
