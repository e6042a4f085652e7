//! What may be read and written at the current line.
//!
//! Borrows are modelled by regions: while a reference is in scope, the variable that it borrows
//! from is hidden (for `&mut`) or frozen (for `&`).

use super::Generator;
use super::integer::Integer;

/// A `Vec` is never popped below this length, so that indices can be checked statically.
pub const VEC_FLOOR: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Scalar,
    /// A slice or array of at least this length, which is at least two.
    Slice(usize),
    Vec,
    /// Two rows of two.
    Grid,
    /// The struct `Body`.
    Body,
    Pair,
    Option,
    Index,
    Integer(Integer),
    /// A closure from a scalar to a scalar.
    Closure,
}

impl Kind {
    pub fn has_sequence(self) -> bool {
        matches!(self, Self::Slice(_) | Self::Vec | Self::Grid | Self::Body)
    }

    pub fn has_scalar(self) -> bool {
        self.has_sequence() || matches!(self, Self::Scalar | Self::Pair)
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub mutable: bool,
    pub is_reference: bool,
}

impl Variable {
    pub fn shared(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            mutable: false,
            is_reference: false,
        }
    }

    pub fn mutable(name: &str, kind: Kind) -> Self {
        Self {
            mutable: true,
            ..Self::shared(name, kind)
        }
    }

    pub fn behind_reference(self) -> Self {
        Self {
            is_reference: true,
            ..self
        }
    }

    /// The variable as an argument, where `borrow` is `&` or `&mut `.
    pub fn lend(&self, borrow: &str) -> String {
        format!(
            "{}{}",
            if self.is_reference { "" } else { borrow },
            self.name
        )
    }
}

/// A scalar inside the variable `root`.
pub struct Place {
    pub root: String,
    pub text: String,
}

/// A run of at least `length` scalars inside the variable `root`.
pub struct Sequence {
    pub root: String,
    pub text: String,
    pub length: usize,
    pub is_reference: bool,
}

impl Sequence {
    pub fn lend(&self, borrow: &str) -> String {
        format!(
            "{}{}",
            if self.is_reference { "" } else { borrow },
            self.text
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub struct Function {
    pub lines: Vec<String>,
    pub variables: Vec<Variable>,
    /// The label, if any, of each enclosing loop.
    pub loops: Vec<Option<String>>,
    pub nesting: usize,
    pub returns_value: bool,
    /// Whether this is inside a checkpoint or a parallel closure, which no jump may leave.
    pub is_enclosed: bool,
    /// How many calls away from `f` this function is.
    pub call_depth: usize,
}

impl Generator<'_> {
    pub fn declare(&mut self, variable: Variable) {
        self.function.variables.push(variable);
    }

    /// Undoes afterwards whatever `write` declares, hides or freezes.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let variables = self.function.variables.clone();
        let result = write(self);
        self.function.variables = variables;
        result
    }

    /// For the inside of a checkpoint or a parallel closure, which cannot use local closures either.
    pub fn enclosed(&mut self, write: impl FnOnce(&mut Self)) {
        let loops = std::mem::take(&mut self.function.loops);
        let was_enclosed = std::mem::replace(&mut self.function.is_enclosed, true);
        self.scoped(|g| {
            g.function
                .variables
                .retain(|variable| variable.kind != Kind::Closure);
            write(g);
        });
        (self.function.loops, self.function.is_enclosed) = (loops, was_enclosed);
    }

    pub fn hide(&mut self, root: &str) {
        self.function
            .variables
            .retain(|variable| variable.name != root);
    }

    pub fn freeze(&mut self, root: &str) {
        for variable in &mut self.function.variables {
            variable.mutable &= variable.name != root;
        }
    }

    pub fn without<T>(&mut self, root: &str, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            g.hide(root);
            write(g)
        })
    }

    /// Prefers recent variables, so that references and loop variables get used.
    pub fn variable(&mut self, access: Access, fits: impl Fn(Kind) -> bool) -> Option<Variable> {
        let usable = |v: &&Variable| fits(v.kind) && (v.mutable || access == Access::Read);
        let candidates: Vec<_> = self.function.variables.iter().filter(usable).collect();
        let latest = *candidates.last()?;
        Some(
            if self.random.percent(30) {
                latest
            } else {
                self.random.pick(&candidates)
            }
            .clone(),
        )
    }

    pub fn place(&mut self, access: Access) -> Option<Place> {
        let variable = self.variable(access, Kind::has_scalar)?;
        let name = &variable.name;
        let text = match variable.kind {
            Kind::Scalar if variable.is_reference => format!("*{name}"),
            Kind::Scalar => name.clone(),
            Kind::Pair => format!("{name}.{}", self.random.below(2)),
            Kind::Body if self.random.percent(50) => format!("{name}.mass"),
            Kind::Vec if access == Access::Read && self.random.percent(25) => {
                format!("{name}[{name}.len() - 1]")
            }
            _ => {
                let sequence = self.sequence_in(&variable);
                format!("{}[{}]", sequence.text, self.index(sequence.length))
            }
        };
        Some(Place {
            root: variable.name,
            text,
        })
    }

    pub fn sequence(&mut self, access: Access) -> Option<Sequence> {
        let variable = self.variable(access, Kind::has_sequence)?;
        Some(self.sequence_in(&variable))
    }

    fn sequence_in(&mut self, variable: &Variable) -> Sequence {
        let root = variable.name.clone();
        let (text, length, is_reference) = match variable.kind {
            Kind::Grid => (format!("{root}[{}]", self.index(2)), 2, false),
            Kind::Body => (format!("{root}.at"), 2, false),
            Kind::Slice(length) => (root.clone(), length, variable.is_reference),
            _ => (root.clone(), VEC_FLOOR, variable.is_reference),
        };
        Sequence {
            root,
            text,
            length,
            is_reference,
        }
    }

    pub fn index(&mut self, length: usize) -> String {
        let counter = self.variable(Access::Read, |kind| kind == Kind::Index);
        match (counter, self.random.below(4)) {
            (Some(counter), 0 | 1) => format!("{} % {length}", counter.name),
            (Some(counter), 2) => format!("({} + 1) % {length}", counter.name),
            _ => self.random.below(length).to_string(),
        }
    }
}
