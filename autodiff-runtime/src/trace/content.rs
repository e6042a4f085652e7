//! What a variable holds, as far as the trace knows: its floats, and the nodes that made them.

use super::Values;
use crate::protocol::{Collector, Leaves, Real, Segment, Shadow, Visitor};
use alloc::{rc::Rc, vec::Vec};
use core::fmt;

/// One step of a path, the same in a value, in its shadow and in generated code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Field(&'static str),
    Index(usize),
    /// A start and a length.
    Range(usize, usize),
    /// To wherever a user's `Index` impl or accessor leads.
    Somewhere,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Field(name) => write!(f, ".{name}"),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Range(start, len) => write!(f, "[{start}..{}]", start + len),
            Self::Somewhere => f.write_str("[..]"),
        }
    }
}

/// A node, and where in its value.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub node: usize,
    pub path: Rc<[Step]>,
}

/// Cloning is cheap: parts are shared until they are written.
#[derive(Clone, Default)]
pub struct Content {
    /// For a float or a tensor.
    pub floats: Option<Rc<Values>>,
    /// Above the leaves, these may have made any part.
    pub sources: Vec<Source>,
    /// The indices among them are consecutive from zero.
    parts: Option<Rc<Vec<(Step, Content)>>>,
    /// For a shadow of a type that cannot list its numbers.
    is_hidden: bool,
}

impl Content {
    pub fn leaf(values: Values) -> Self {
        Self {
            floats: Some(Rc::new(values)),
            ..Self::default()
        }
    }

    pub fn of_value(value: &(impl Leaves + ?Sized)) -> Self {
        let mut collector = ContentBuilder::default();
        value.visit_leaves(&mut collector);
        collector.content
    }

    pub fn of_shadow(mut shadow: impl Shadow) -> Self {
        let mut collector = ContentBuilder::default();
        shadow.list_numbers(&mut collector);
        collector.content
    }

    pub fn hidden() -> Self {
        Self {
            is_hidden: true,
            ..Self::default()
        }
    }

    pub fn made_by(sources: Vec<Source>) -> Self {
        Self {
            sources,
            ..Self::default()
        }
    }

    fn parts(&self) -> &[(Step, Content)] {
        self.parts.as_deref().map_or(&[], Vec::as_slice)
    }

    fn position(&self, step: Step) -> Option<usize> {
        match step {
            Step::Index(index) => Some(index).filter(|&index| index < self.parts().len()),
            _ => self.parts().iter().position(|(own, _)| *own == step),
        }
    }

    fn part(&self, step: Step) -> Self {
        match step {
            Step::Somewhere => Self::made_by(self.all_sources()),
            Step::Range(start, len) => {
                let part = |index| (Step::Index(index), self.part(Step::Index(start + index)));
                Self {
                    parts: Some(Rc::new((0..len).map(part).collect())),
                    ..Self::default()
                }
            }
            _ => {
                let mut part = self
                    .position(step)
                    .map(|at| self.parts()[at].1.clone())
                    .unwrap_or_default();
                part.sources.extend_from_slice(&self.sources);
                part.is_hidden |= self.is_hidden;
                part
            }
        }
    }

    pub fn at(&self, path: &[Step]) -> Self {
        path.iter()
            .fold(self.clone(), |whole, &step| whole.part(step))
    }

    fn part_mut(&mut self, step: Step) -> &mut Self {
        let known = self.position(step);
        let parts = Rc::make_mut(self.parts.get_or_insert_default());
        match (known, step) {
            (Some(_), _) => {}
            (None, Step::Index(last)) => parts
                .extend((parts.len()..=last).map(|index| (Step::Index(index), Self::default()))),
            (None, _) => parts.push((step, Self::default())),
        }
        let at = known.unwrap_or(parts.len() - 1);
        &mut parts[at].1
    }

    pub fn set(&mut self, path: &[Step], new: Self) {
        match path {
            [] => *self = new,
            [Step::Range(start, len), ..] => {
                for index in 0..*len {
                    *self.part_mut(Step::Index(start + index)) = new.part(Step::Index(index));
                }
            }
            // Any of the floats may be out of date now.
            [Step::Somewhere, ..] => {
                let sources = [self.all_sources(), new.all_sources()].concat();
                *self = Self {
                    is_hidden: true,
                    ..Self::made_by(sources)
                };
            }
            [step, rest @ ..] => self.part_mut(*step).set(rest, new),
        }
    }

    /// Visits the floats and tensors, each with its path.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&[Step], &Self)) {
        self.walk(&mut Vec::new(), &mut |path, content| {
            if content.floats.is_some() {
                visit(path, content);
            }
        });
    }

    fn walk(&self, path: &mut Vec<Step>, visit: &mut impl FnMut(&[Step], &Self)) {
        visit(path, self);
        for (step, part) in self.parts() {
            path.push(*step);
            part.walk(path, visit);
            path.pop();
        }
    }

    pub fn all_sources(&self) -> Vec<Source> {
        let mut sources = Vec::new();
        self.walk(&mut Vec::new(), &mut |_, content| {
            sources.extend_from_slice(&content.sources)
        });
        sources.sort_by_key(|source| source.node);
        sources.dedup();
        sources
    }

    /// The same shape, with each leaf replaced.
    pub fn map_leaves(&self, replace: &mut impl FnMut(&[Step], &Self) -> Self) -> Self {
        let mut mapped = Self::default();
        self.for_each_leaf(&mut |path, leaf| mapped.set(path, replace(path, leaf)));
        mapped
    }

    /// These sources, with the floats that the variable was seen to hold.
    pub fn holding(self, seen: &Self) -> Self {
        if seen.floats.is_none() && seen.parts.is_none() {
            return self;
        }
        seen.map_leaves(&mut |path, leaf| Self {
            floats: leaf.floats.clone(),
            ..Self::made_by(self.at(path).all_sources())
        })
    }

    fn has_hidden_part(&self) -> bool {
        self.is_hidden || self.parts().iter().any(|(_, part)| part.has_hidden_part())
    }

    pub fn values(&self) -> Values {
        if let Some(floats) = &self.floats {
            return Values::clone(floats);
        }
        let mut floats = Vec::new();
        self.for_each_leaf(&mut |_, leaf| floats.extend_from_slice(&leaf.values()));
        if floats.is_empty() || self.has_hidden_part() {
            Values::default()
        } else {
            Values::list(floats)
        }
    }

    /// This adjoint in the shape of `value`. What a shadow leaves out is zero.
    pub fn as_gradient_of(&self, value: &Self) -> Values {
        let mut fits = !self.has_hidden_part() && !value.has_hidden_part();
        // A type of another crate may lay out its shadow in a way of its own.
        self.for_each_leaf(&mut |path, leaf| {
            let (adjoint, value) = (leaf.values(), value.at(path).floats);
            fits &= value.map_or(adjoint.iter().all(|&float| float == 0.0), |value| {
                value.len() >= adjoint.len()
            });
        });
        let gradient = value.map_leaves(&mut |path, leaf| {
            let (mut gradient, adjoint) = (leaf.values(), self.at(path).floats.unwrap_or_default());
            let adjoint = adjoint.iter().copied().chain(core::iter::repeat(0.0));
            gradient
                .floats
                .iter_mut()
                .zip(adjoint)
                .for_each(|(float, adjoint)| *float = adjoint);
            Self::leaf(gradient)
        });
        if fits {
            gradient.values()
        } else {
            Values::default()
        }
    }
}

/// Gathers the floats of a value, or the numbers of a shadow.
#[doc(hidden)]
#[derive(Default)]
struct ContentBuilder {
    content: Content,
    path: Vec<Step>,
    /// Whether each open segment added a step.
    steps: Vec<bool>,
}

impl Collector for ContentBuilder {
    fn flat<F: Real>(&mut self, numbers: impl Iterator<Item = F>) {
        let floats: Vec<f64> = numbers.map(F::real_to_f64).collect();
        if !floats.is_empty() {
            self.put(Values::list(floats));
        }
    }

    fn hide(&mut self) {
        self.content.set(&self.path, Content::hidden());
    }
}

impl ContentBuilder {
    fn put(&mut self, values: Values) {
        // An enum's shadow has all variants, whose fields may share a name. Only one is not zero.
        if values.iter().any(|&float| float != 0.0) || self.content.at(&self.path).floats.is_none()
        {
            self.content.set(&self.path, Content::leaf(values));
        }
    }
}

impl Visitor for ContentBuilder {
    const FLATTENS_MATRICES: bool = true;

    fn scalar<F: Real>(&mut self, value: &F) {
        self.put(Values::scalar(value.real_to_f64()));
    }

    fn tensor<F: Real>(&mut self, shape: &[usize], values: &[F]) {
        let floats = values.iter().map(|value| value.real_to_f64()).collect();
        self.put(Values {
            floats,
            shape: shape.into(),
        });
    }

    fn enter(&mut self, segment: Segment) {
        let step = match segment {
            Segment::Field(name) => Some(Step::Field(name)),
            Segment::Index(index) => Some(Step::Index(index)),
            Segment::Variant("Some" | "Ok") => Some(Step::Index(0)),
            Segment::Variant(_) => None,
        };
        self.steps.push(step.is_some());
        self.path.extend(step);
    }

    fn leave(&mut self) {
        if self.steps.pop() == Some(true) {
            self.path.pop();
        }
    }
}
