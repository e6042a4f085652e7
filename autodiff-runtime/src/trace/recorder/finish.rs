//! From the adjoints that were reported to the gradients of nodes and variables.

use super::{Life, Recorder};
use crate::trace::content::Content;
use crate::trace::{Anomaly, Trace, Variable};
use alloc::{vec, vec::Vec};
use core::mem::take;

impl Recorder {
    pub fn finish(&mut self, value: f64) -> Trace {
        if let Some(result) = self.calls[0].result.take() {
            self.christen(self.groups[0].location.function, &[], &result);
        }
        for (node, (value, adjoint)) in self.nodes.iter_mut().zip(&self.details) {
            node.gradient = if node.value.is_empty() {
                adjoint.values()
            } else {
                adjoint.as_gradient_of(value)
            };
        }
        let forward = self
            .nodes
            .iter()
            .position(|node| !node.value.are_finite())
            .map(|node| (node, None));
        let backward = self
            .spoiled
            .take()
            .map(|(node, operand, gradient)| (node, Some((operand, gradient))));
        let anomaly = forward
            .or(backward)
            .map(|(node, spoiled)| Anomaly::new(&self.nodes, &self.groups, node, spoiled));
        let variables = self.variables();
        Trace {
            value,
            nodes: take(&mut self.nodes),
            groups: take(&mut self.groups),
            variables,
            anomaly,
        }
    }

    /// The adjoints of the nodes that made a variable.
    fn borrowed_adjoint(&self, life: &Life) -> Content {
        life.content
            .map_leaves(&mut |_, leaf| match &leaf.sources[..] {
                [source] => self.details[source.node].1.at(&source.path),
                _ => Content::hidden(),
            })
    }

    fn variables(&self) -> Vec<Variable> {
        let mut adjoints = vec![Content::default(); self.lives.len()];
        for (adjoint, life) in adjoints.iter_mut().zip(&self.lives) {
            let lender = life.continues.map(|earlier| &self.lives[earlier]);
            if let Some(life) = lender.or(life.is_borrowed.then_some(life)) {
                *adjoint = self.borrowed_adjoint(life);
            }
        }
        for write in &self.writes {
            adjoints[write.life].set(&write.path, write.adjoint.clone());
        }
        let variable = |(life, adjoint): (&Life, Content)| {
            let (value, is_constant) =
                (life.content.values(), life.content.all_sources().is_empty());
            let is_wanted = !is_constant || !life.is_borrowed && !value.is_empty();
            let Life {
                name,
                location,
                depth,
                ..
            } = *life;
            is_wanted.then(|| Variable {
                name,
                location,
                depth,
                value,
                gradient: adjoint.as_gradient_of(&life.content),
            })
        };
        self.lives
            .iter()
            .zip(adjoints)
            .filter_map(variable)
            .collect()
    }
}
