//! Type inference. Besides Rust's own types it finds *regions*: the sequences that may meet in a
//! variable, and so share their arrays.
//!
//! The table outlives a pass. Learning something that the pass has already built on starts another.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::outcome::{Name, Outcome, Stop, decline};
use crate::ir::{Path, Scalar};

/// A longer array is kept in memory, even if every index into it is a literal.
const MAX_IN_REGISTERS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(usize);

#[derive(Clone)]
pub enum Shape {
    Unknown,
    Same(TypeId),
    /// A number whose type is still open.
    Number(Class),
    Scalar(Scalar),
    Record(Name, Vec<TypeId>),
    /// With a tuple for each variant.
    Enum(Name, Vec<TypeId>),
    Sequence(Region),
    Reference {
        target: TypeId,
        is_exclusive: bool,
    },
    /// The value of a const parameter, or the length in an array's type.
    Count(u64),
    /// Can be passed around, but not looked into.
    Opaque,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Any,
    Integer,
    Float,
}

#[derive(Clone)]
pub struct Region {
    pub element: TypeId,
    pub length: Length,
    /// The length in the type that all its sequences have. Unlike `length`, it outlasts a move to memory.
    pub count: Option<TypeId>,
    /// Whether it holds arrays, which are copied where a `Vec` would move.
    pub has_arrays: bool,
    /// Whether it holds arrays and also `Vec`s or slices.
    pub is_mixed: bool,
    pub is_merged: bool,
    /// Whether a written type says that it holds `Vec`s or boxed slices.
    pub is_declared: bool,
    pub is_written: bool,
    pub shrinks: bool,
    pub input: Option<Rc<Path>>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Length {
    /// That of an array, which its use must tell.
    Open,
    Fixed(usize),
    Dynamic,
}

#[derive(Clone, PartialEq)]
pub enum Layout {
    Registers(usize),
    /// Read where the caller keeps it.
    Input(Rc<Path>),
    Memory,
    /// Like `Memory`, until the length is known.
    Open,
}

/// One number of a stored value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: TypeId,
    pub is_length: bool,
}

#[derive(Default)]
pub struct Types {
    shapes: Vec<Shape>,
    /// Those whose layout this pass has built on.
    laid_out: BTreeSet<TypeId>,
    /// The regions whose arrays this pass has shared instead of copying.
    shared: BTreeSet<TypeId>,
    /// The regions of which this pass has taken itself to know every sequence.
    recycled: BTreeSet<TypeId>,
    /// The types of values that were unknown until a reference to one met another reference.
    learnt_behind_reference: BTreeSet<TypeId>,
    /// The opaque types that `str` and `String` are written as, by those names.
    texts: BTreeMap<&'static str, TypeId>,
}

impl Region {
    pub fn new(element: TypeId, length: Length) -> Region {
        let has_arrays = length != Length::Dynamic;
        Region {
            element,
            length,
            count: None,
            has_arrays,
            is_mixed: false,
            is_merged: false,
            is_declared: false,
            is_written: false,
            shrinks: false,
            input: None,
        }
    }

    fn layout(&self) -> Layout {
        match (self.length, &self.input) {
            (Length::Fixed(length), _) if length <= MAX_IN_REGISTERS => Layout::Registers(length),
            (Length::Open, _) => Layout::Open,
            (_, Some(path)) if !self.is_merged => Layout::Input(path.clone()),
            _ => Layout::Memory,
        }
    }

    fn absorb(&mut self, other: &Region) {
        self.length = match (self.length, other.length) {
            (Length::Open, known) | (known, Length::Open) => known,
            (own, other) if own == other => own,
            _ => Length::Dynamic,
        };
        self.is_mixed |= other.is_mixed || self.has_arrays != other.has_arrays;
        self.has_arrays |= other.has_arrays;
        self.is_written |= other.is_written;
        self.is_declared |= other.is_declared;
        self.shrinks |= other.shrinks;
        self.is_merged = true;
    }
}

impl Types {
    pub fn begin_pass(&mut self) {
        self.laid_out.clear();
        self.shared.clear();
        self.recycled.clear();
    }

    pub fn add(&mut self, mut shape: Shape) -> TypeId {
        if let Shape::Sequence(region @ Region { count: None, .. }) = &mut shape {
            region.count = match region.length {
                Length::Open => Some(self.add(Shape::Unknown)),
                Length::Fixed(length) => Some(self.add(Shape::Count(length as u64))),
                Length::Dynamic => None,
            };
        }
        self.shapes.push(shape);
        TypeId(self.shapes.len() - 1)
    }

    pub fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.add(Shape::Scalar(scalar))
    }

    pub fn index(&mut self) -> TypeId {
        self.scalar(Scalar::Int("usize"))
    }

    pub fn text(&mut self, name: &'static str) -> TypeId {
        let known = self.texts.get(name).copied();
        let text = known.unwrap_or_else(|| self.add(Shape::Opaque));
        *self.texts.entry(name).or_insert(text)
    }

    pub fn has_string(&self) -> bool {
        self.texts.contains_key("String")
    }

    /// One type for each struct or enum that any pass has met, in a value or in writing.
    pub fn all_named(&self) -> Vec<TypeId> {
        let named = |(at, shape): (usize, &Shape)| match shape {
            Shape::Record(name, _) | Shape::Enum(name, _) => Some((name.clone(), TypeId(at))),
            _ => None,
        };
        let all = BTreeMap::from_iter(self.shapes.iter().enumerate().filter_map(named));
        all.into_values().collect()
    }

    pub fn is_text(&self, ty: TypeId) -> bool {
        self.texts.values().any(|&own| own == self.root(ty))
    }

    /// Whether it is `String` or `&str`, and so borrows as a `str`.
    pub fn is_text_key(&self, ty: TypeId) -> bool {
        match *self.shape(ty) {
            Shape::Reference { target, .. } => self.texts.get("str") == Some(&self.root(target)),
            _ => self.is_text(ty),
        }
    }

    /// The same type of Rust's, for sequences that lie elsewhere.
    pub fn with_new_regions(&mut self, ty: TypeId) -> TypeId {
        let mut shape = self.shape(ty).clone();
        match &mut shape {
            _ if self.regions(ty).is_empty() => return ty,
            Shape::Record(_, parts) | Shape::Enum(_, parts) => {
                parts
                    .iter_mut()
                    .for_each(|part| *part = self.with_new_regions(*part));
            }
            Shape::Reference { target, .. } => *target = self.with_new_regions(*target),
            Shape::Sequence(region) => {
                *region = Region {
                    count: region.count,
                    has_arrays: region.has_arrays,
                    is_declared: region.is_declared,
                    ..Region::new(self.with_new_regions(region.element), region.length)
                }
            }
            _ => return ty,
        }
        self.add(shape)
    }

    pub fn root(&self, mut ty: TypeId) -> TypeId {
        while let Shape::Same(next) = self.shapes[ty.0] {
            ty = next;
        }
        ty
    }

    pub fn was_learnt_behind_reference(&self, ty: TypeId) -> bool {
        let next = |own: &TypeId| match self.shapes[own.0] {
            Shape::Same(next) => Some(next),
            _ => None,
        };
        std::iter::successors(Some(ty), next).any(|own| self.learnt_behind_reference.contains(&own))
    }

    pub fn shape(&self, ty: TypeId) -> &Shape {
        &self.shapes[self.root(ty).0]
    }

    pub fn class(&self, ty: TypeId) -> Option<Class> {
        match self.shape(ty) {
            Shape::Number(class) => Some(*class),
            Shape::Scalar(Scalar::Int(_)) => Some(Class::Integer),
            Shape::Scalar(Scalar::Float(_)) => Some(Class::Float),
            _ => None,
        }
    }

    /// An integer that is still open has only been counted and compared, which every type does alike.
    pub fn settled(&self, ty: TypeId) -> Option<Scalar> {
        match self.shape(ty) {
            Shape::Scalar(scalar) => Some(*scalar),
            Shape::Number(Class::Integer) => Some(Scalar::Int("i64")),
            Shape::Number(Class::Float) => Some(Scalar::Float("f64")),
            _ => None,
        }
    }

    pub fn region(&self, ty: TypeId) -> &Region {
        match self.shape(ty) {
            Shape::Sequence(region) => region,
            _ => unreachable!("only the type of a sequence is asked for its region"),
        }
    }

    pub fn count(&self, ty: TypeId) -> Option<u64> {
        match self.shape(ty) {
            Shape::Count(count) => Some(*count),
            _ => None,
        }
    }

    pub fn layout(&mut self, ty: TypeId) -> Layout {
        self.laid_out.insert(self.root(ty));
        self.region(ty).layout()
    }

    /// Whether an array of this region needs no copy, because neither it nor one inside it is ever written.
    pub fn can_share(&mut self, ty: TypeId) -> bool {
        let regions = self.regions(ty);
        self.shared.extend(&regions);
        !regions
            .into_iter()
            .any(|region| self.region(region).is_written)
    }

    pub fn recycle(&mut self, ty: TypeId) -> Outcome<()> {
        self.recycled.insert(self.root(ty));
        self.learn(ty, |region| region.shrinks = true)
    }

    pub fn learn(&mut self, ty: TypeId, change: impl FnOnce(&mut Region)) -> Outcome<()> {
        let (root, mut region) = (self.root(ty), self.region(ty).clone());
        change(&mut region);
        let old = self.region(root);
        let is_stale = self.laid_out.contains(&root) && old.layout() != region.layout()
            || self.shared.contains(&root) && old.is_written != region.is_written;
        self.shapes[root.0] = Shape::Sequence(region);
        if is_stale { Err(Stop::Retry) } else { Ok(()) }
    }

    pub fn leaves(&mut self, ty: TypeId) -> Vec<Leaf> {
        let index = |this: &mut Self, is_length| Leaf {
            ty: this.index(),
            is_length,
        };
        match self.shape(ty).clone() {
            Shape::Unknown | Shape::Same(_) | Shape::Count(_) | Shape::Opaque => {
                self.laid_out.insert(self.root(ty));
                Vec::new()
            }
            Shape::Number(_) | Shape::Scalar(_) => vec![Leaf {
                ty,
                is_length: false,
            }],
            Shape::Record(_, fields) => fields
                .into_iter()
                .flat_map(|field| self.leaves(field))
                .collect(),
            Shape::Enum(_, variants) => {
                let tag = index(self, false);
                [tag]
                    .into_iter()
                    .chain(
                        variants
                            .into_iter()
                            .flat_map(|variant| self.leaves(variant)),
                    )
                    .collect()
            }
            Shape::Reference { target, .. } => self.leaves(target),
            Shape::Sequence(region) => match self.layout(ty) {
                Layout::Registers(length) => self.leaves(region.element).repeat(length),
                Layout::Input(path) => [
                    vec![index(self, false); path.depth() + 1],
                    vec![index(self, true)],
                ]
                .concat(),
                Layout::Memory | Layout::Open => vec![index(self, false), index(self, true)],
            },
        }
    }

    /// The regions that a value of this type can reach.
    pub fn regions(&self, ty: TypeId) -> Vec<TypeId> {
        match self.shape(ty) {
            Shape::Record(_, parts) | Shape::Enum(_, parts) => {
                parts.iter().flat_map(|&part| self.regions(part)).collect()
            }
            Shape::Reference { target, .. } => self.regions(*target),
            Shape::Sequence(region) => [vec![self.root(ty)], self.regions(region.element)].concat(),
            _ => Vec::new(),
        }
    }

    pub fn has_reference(&self, ty: TypeId) -> bool {
        match self.shape(ty) {
            Shape::Record(_, parts) | Shape::Enum(_, parts) => {
                parts.iter().any(|&part| self.has_reference(part))
            }
            Shape::Sequence(region) => self.has_reference(region.element),
            shape => matches!(shape, Shape::Reference { .. }),
        }
    }

    /// Those among them that lie behind no reference.
    pub fn owned_regions(&self, ty: TypeId) -> Vec<TypeId> {
        match self.shape(ty) {
            Shape::Record(_, parts) | Shape::Enum(_, parts) => parts
                .iter()
                .flat_map(|&part| self.owned_regions(part))
                .collect(),
            Shape::Sequence(region) => {
                [vec![self.root(ty)], self.owned_regions(region.element)].concat()
            }
            _ => Vec::new(),
        }
    }

    /// For two values that may be stored in one place.
    pub fn unify(&mut self, a: TypeId, b: TypeId) -> Outcome<()> {
        self.relate(a, b, true)
    }

    /// For a value and a written type, which says nothing of regions.
    pub fn agree(&mut self, a: TypeId, b: TypeId) -> Outcome<()> {
        self.relate(a, b, false)
    }

    /// For two values of one type of Rust's, which may be kept in different ways. `unlike` gets the parts that differ.
    pub fn join_numbers(&mut self, a: TypeId, b: TypeId, unlike: &mut Vec<TypeId>) {
        match (self.shape(a).clone(), self.shape(b).clone()) {
            _ if self.root(a) == self.root(b) => {}
            (Shape::Reference { target, .. }, _) => self.join_numbers(target, b, unlike),
            (_, Shape::Reference { target, .. }) => self.join_numbers(a, target, unlike),
            (Shape::Sequence(one), Shape::Sequence(other)) => {
                self.join_numbers(one.element, other.element, unlike)
            }
            (Shape::Record(one, own), Shape::Record(other, others))
            | (Shape::Enum(one, own), Shape::Enum(other, others))
                if one == other =>
            {
                for (a, b) in own.into_iter().zip(others) {
                    self.join_numbers(a, b, unlike);
                }
            }
            (Shape::Number(_) | Shape::Scalar(_), _) if self.unify(a, b).is_ok() => {}
            _ => unlike.extend([a, b]),
        }
    }

    fn relate(&mut self, a: TypeId, b: TypeId, merges: bool) -> Outcome<()> {
        let (a, b) = (self.root(a), self.root(b));
        match (self.shapes[a.0].clone(), self.shapes[b.0].clone()) {
            _ if a == b => Ok(()),
            (Shape::Unknown, Shape::Unknown) => {
                self.redirect(b, a);
                Ok(())
            }
            (Shape::Unknown, _) => self.fill(a, b),
            (_, Shape::Unknown) => self.fill(b, a),
            (Shape::Number(class), _)
                if self
                    .class(b)
                    .is_some_and(|other| class == Class::Any || class == other) =>
            {
                self.fill(a, b)
            }
            (_, Shape::Number(class))
                if self
                    .class(a)
                    .is_some_and(|other| class == Class::Any || class == other) =>
            {
                self.fill(b, a)
            }
            (Shape::Scalar(one), Shape::Scalar(other)) if one == other => Ok(()),
            (Shape::Count(one), Shape::Count(other)) if one == other => Ok(()),
            (Shape::Opaque, Shape::Opaque) => Ok(()),
            (Shape::Record(one, own), Shape::Record(other, others))
            | (Shape::Enum(one, own), Shape::Enum(other, others))
                if one == other && own.len() == others.len() =>
            {
                own.into_iter()
                    .zip(others)
                    .try_for_each(|(a, b)| self.relate(a, b, merges))
            }
            (
                Shape::Reference {
                    target: a,
                    is_exclusive,
                },
                Shape::Reference {
                    target: b,
                    is_exclusive: other,
                },
            ) if is_exclusive == other || !merges => {
                for (own, other) in [(a, b), (b, a)].into_iter().take(1 + usize::from(merges)) {
                    let is_unknown = |ty| matches!(self.shape(ty), Shape::Unknown);
                    if is_unknown(own) && !is_unknown(other) {
                        self.learnt_behind_reference.insert(self.root(own));
                    }
                }
                // Slices meet whatever the lengths of their arrays.
                let is_open = |ty| matches!(self.shape(ty), Shape::Sequence(own) if own.length == Length::Open);
                let are_sequences = [a, b]
                    .iter()
                    .all(|&ty| matches!(self.shape(ty), Shape::Sequence(_)));
                if merges
                    && are_sequences
                    && self.root(a) != self.root(b)
                    && (is_open(a) || is_open(b))
                {
                    return Err(decline("the length of an array is not known here"));
                }
                match are_sequences {
                    true => self.relate_slices(a, b, merges),
                    false => self.relate(a, b, merges),
                }
            }
            (Shape::Sequence(one), Shape::Sequence(other)) => {
                if let Some((own, other)) = one.count.zip(other.count)
                    && self.count(own).and(self.count(other)).is_none()
                {
                    self.relate(own, other, true)?;
                }
                self.relate_slices(a, b, merges)
            }
            _ => Err(decline(
                "it has a type or a conversion that is not known here",
            )),
        }
    }

    /// For two sequences whose types may have different lengths.
    fn relate_slices(&mut self, a: TypeId, b: TypeId, merges: bool) -> Outcome<()> {
        let (a, b) = (self.root(a), self.root(b));
        let (one, other) = (self.region(a).clone(), self.region(b).clone());
        self.relate(one.element, other.element, merges)?;
        match (merges, one.length, other.length) {
            _ if a == b => Ok(()),
            (true, ..) => self.merge(a, b),
            (false, Length::Open, known) if other.has_arrays => {
                self.learn(a, |region| region.length = known)
            }
            _ => self.learn(a, |region| region.is_declared |= other.is_declared),
        }
    }

    fn merge(&mut self, a: TypeId, b: TypeId) -> Outcome<()> {
        let mut merged = self.region(a).clone();
        let is_same = |&own: &TypeId| {
            self.region(b).count.is_some_and(|other| {
                self.root(own) == self.root(other)
                    || self.count(own).is_some() && self.count(own) == self.count(other)
            })
        };
        merged.count = merged.count.filter(is_same);
        merged.absorb(self.region(b));
        let outcomes = [a, b].map(|ty| self.learn(ty, |region| *region = merged.clone()));
        self.redirect(b, a);
        if self.recycled.contains(&a) || self.recycled.contains(&b) {
            return Err(Stop::Retry);
        }
        outcomes.into_iter().collect()
    }

    fn contains(&self, whole: TypeId, part: TypeId) -> bool {
        self.root(whole) == part
            || match self.shape(whole) {
                Shape::Record(_, own) | Shape::Enum(_, own) => {
                    own.iter().any(|&own| self.contains(own, part))
                }
                Shape::Reference { target, .. } => self.contains(*target, part),
                Shape::Sequence(region) => self.contains(region.element, part),
                _ => false,
            }
    }

    fn fill(&mut self, open: TypeId, known: TypeId) -> Outcome<()> {
        if self.contains(known, open) {
            return Err(decline(
                "it builds or stores a recursive type to a depth that is not known here",
            ));
        }
        let is_stale = self.laid_out.remove(&open);
        self.redirect(open, known);
        if is_stale { Err(Stop::Retry) } else { Ok(()) }
    }

    fn redirect(&mut self, from: TypeId, to: TypeId) {
        self.shapes[from.0] = Shape::Same(to);
        for set in [&mut self.laid_out, &mut self.shared] {
            if set.contains(&from) {
                set.insert(to);
            }
        }
    }
}
