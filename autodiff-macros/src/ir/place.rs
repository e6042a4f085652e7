//! Paths into shadows, and the index arithmetic on them.

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote_spanned;
use syn::{Ident, Member};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VarId(pub(super) usize);

impl VarId {
    pub fn number(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Clone, PartialEq)]
pub struct Place {
    pub root: VarId,
    pub path: Vec<Step>,
}

#[derive(Clone, PartialEq)]
pub enum Step {
    Field(String),
    /// Nothing at all, if the name turns out to be a struct's.
    Variant(String),
    Index(Int),
    /// A start and a length.
    Range(Int, Int),
    Located(VarId),
}

impl Step {
    /// What an `Option` or a `Result` holds: their shadows are sequences of one.
    pub const PAYLOAD: Step = Step::Index(Int::ZERO);

    pub fn field(member: &Member) -> Step {
        match member {
            Member::Named(name) => Step::Field(syn::ext::IdentExt::unraw(name).to_string()),
            Member::Unnamed(index) => Step::position(index.index as usize),
        }
    }

    pub fn position(index: usize) -> Step {
        Step::Field(index.to_string())
    }

    pub fn variant(name: &Ident) -> Step {
        Step::Variant(syn::ext::IdentExt::unraw(name).to_string())
    }
}

impl From<VarId> for Place {
    fn from(root: VarId) -> Place {
        Place {
            root,
            path: Vec::new(),
        }
    }
}

/// Where one place lies with respect to another.
pub enum Relation<'p> {
    Apart,
    /// At this path in the other, which is empty if they are the same.
    Inside(&'p [Step]),
    /// It has the other at this path.
    Around(&'p [Step]),
    /// Only run time can tell.
    Unclear,
}

impl Place {
    /// One step further. A step into a range becomes an offset into what the range was cut from.
    pub fn then(mut self, step: Step) -> Place {
        let step = match (self.path.last(), step) {
            (Some(Step::Range(start, _)), Step::Index(index)) => Step::Index(start.clone() + index),
            (Some(Step::Range(start, _)), Step::Range(from, len)) => {
                Step::Range(start.clone() + from, len)
            }
            (_, step) => {
                self.path.push(step);
                return self;
            }
        };
        self.path.pop();
        self.path.push(step);
        self
    }

    pub fn along(self, path: &[Step]) -> Place {
        path.iter().cloned().fold(self, Place::then)
    }

    pub fn relation_to<'p>(&'p self, other: &'p Place) -> Relation<'p> {
        if self.root != other.root {
            return Relation::Apart;
        }
        let (mut own, mut others) = (&self.path[..], &other.path[..]);
        loop {
            (own, others) = match (own.first(), others.first()) {
                (_, None) => return Relation::Inside(own),
                (None, _) => return Relation::Around(others),
                (a, b) if a == b => (&own[1..], &others[1..]),
                // A struct has two names inside its own impl, and needs none.
                (Some(Step::Variant(_)), Some(Step::Variant(_))) => return Relation::Unclear,
                (Some(Step::Variant(_)), _) => (&own[1..], others),
                (_, Some(Step::Variant(_))) => (own, &others[1..]),
                (Some(Step::Field(_)), Some(Step::Field(_)))
                | (Some(Step::Index(Int::Literal(_))), Some(Step::Index(Int::Literal(_)))) => {
                    return Relation::Apart;
                }
                _ => return Relation::Unclear,
            };
        }
    }

    /// Whether the two could have a number in common, whatever their indices are.
    pub fn may_overlap(&self, other: &Place) -> bool {
        let shape = |place: &Place| place.with_indices(&mut |_| Int::ZERO);
        self.shares_root(other)
            && !matches!(shape(self).relation_to(&shape(other)), Relation::Apart)
    }

    pub fn with_indices(&self, change: &mut impl FnMut(&Int) -> Int) -> Place {
        let changed = |step: &Step| match step {
            Step::Index(index) => Step::Index(change(index)),
            Step::Range(start, len) => Step::Range(change(start), change(len)),
            other => other.clone(),
        };
        Place {
            root: self.root,
            path: self.path.iter().map(changed).collect(),
        }
    }

    pub fn indices(&self) -> Vec<Int> {
        let indices = |step: &Step| match step.clone() {
            Step::Index(index) => vec![index],
            Step::Range(start, len) => vec![start, len],
            _ => Vec::new(),
        };
        self.path.iter().flat_map(indices).collect()
    }

    pub fn locators(&self) -> impl Iterator<Item = VarId> {
        self.path.iter().filter_map(|step| match step {
            Step::Located(locator) => Some(*locator),
            _ => None,
        })
    }

    /// The indices and locators that the path reads.
    pub fn reads(&self) -> Vec<VarId> {
        let reads = |step: &Step| match step {
            Step::Index(index) => index.reads(),
            Step::Range(start, len) => [start.reads(), len.reads()].concat(),
            Step::Located(locator) => vec![*locator],
            Step::Field(_) | Step::Variant(_) => Vec::new(),
        };
        self.path.iter().flat_map(reads).collect()
    }

    /// Whether the two can be borrowed together only through copies.
    pub fn shares_root(&self, other: &Place) -> bool {
        self.root == other.root
    }
}

/// Arithmetic on `usize` variables that never change.
#[derive(Clone, PartialEq)]
pub enum Int {
    Literal(usize),
    Var(VarId),
    Binary(IntOp, Box<Int>, Box<Int>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Subtraction that stops at zero.
    Excess,
}

impl Int {
    pub const ZERO: Int = Int::Literal(0);
    pub const ONE: Int = Int::Literal(1);

    pub fn apply(self, op: IntOp, other: Int) -> Int {
        match (op, self, other) {
            (IntOp::Add, Int::Literal(0), kept)
            | (IntOp::Multiply, Int::Literal(1), kept)
            | (IntOp::Add | IntOp::Subtract | IntOp::Excess, kept, Int::Literal(0))
            | (IntOp::Multiply | IntOp::Divide, kept, Int::Literal(1)) => kept,
            (op, left, right) => Int::Binary(op, Box::new(left), Box::new(right)),
        }
    }

    pub fn reads(&self) -> Vec<VarId> {
        match self {
            Int::Literal(_) => Vec::new(),
            Int::Var(var) => vec![*var],
            Int::Binary(_, left, right) => [left.reads(), right.reads()].concat(),
        }
    }

    pub fn code_with(&self, span: Span, var: &impl Fn(VarId) -> TokenStream) -> TokenStream {
        let (op, left, right) = match self {
            Int::Literal(number) => {
                return quote::ToTokens::into_token_stream(Literal::usize_unsuffixed(*number));
            }
            Int::Var(id) => return var(*id),
            Int::Binary(op, left, right) => (*op, left, right),
        };
        let operand = |int: &Int, binds_tighter: bool| match (int, int.code_with(span, var)) {
            (Int::Binary(..), code) if !binds_tighter => quote_spanned!(span=> (#code)),
            (_, code) => code,
        };
        let is_sum = matches!(op, IntOp::Add | IntOp::Subtract);
        let right_is_product = matches!(**right, Int::Binary(IntOp::Multiply, ..));
        let (left, right) = (
            operand(left, is_sum),
            operand(right, is_sum && right_is_product),
        );
        match op {
            IntOp::Add => quote_spanned!(span=> #left + #right),
            IntOp::Subtract => quote_spanned!(span=> #left - #right),
            IntOp::Multiply => quote_spanned!(span=> #left * #right),
            IntOp::Divide => quote_spanned!(span=> #left / #right),
            IntOp::Remainder => quote_spanned!(span=> #left % #right),
            IntOp::Excess => quote_spanned!(span=> usize::saturating_sub(#left, #right)),
        }
    }

    pub fn replace(&self, with: &mut impl FnMut(VarId) -> Int) -> Int {
        match self {
            Int::Literal(_) => self.clone(),
            Int::Var(var) => with(*var),
            Int::Binary(op, left, right) => left.replace(with).apply(*op, right.replace(with)),
        }
    }

    pub fn may_divide_by_zero(&self) -> bool {
        let Int::Binary(op, left, right) = self else {
            return false;
        };
        matches!(op, IntOp::Divide | IntOp::Remainder) && !matches!(**right, Int::Literal(1..))
            || left.may_divide_by_zero()
            || right.may_divide_by_zero()
    }

    /// With every subtraction stopping at zero.
    pub fn saturating(self) -> Int {
        let Int::Binary(op, left, right) = self else {
            return self;
        };
        let op = if op == IntOp::Subtract {
            IntOp::Excess
        } else {
            op
        };
        left.saturating().apply(op, right.saturating())
    }
}

impl std::ops::Add for Int {
    type Output = Int;

    fn add(self, other: Int) -> Int {
        self.apply(IntOp::Add, other)
    }
}

impl std::ops::Sub for Int {
    type Output = Int;

    fn sub(self, other: Int) -> Int {
        self.apply(IntOp::Subtract, other)
    }
}

impl std::ops::Mul for Int {
    type Output = Int;

    fn mul(self, other: Int) -> Int {
        self.apply(IntOp::Multiply, other)
    }
}
