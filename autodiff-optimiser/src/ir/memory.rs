//! Where numbers are kept.

use std::rc::Rc;

use super::{Op, Type, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Memory(pub usize);

#[derive(Clone)]
pub struct MemoryInfo {
    /// Of one element.
    pub ty: Type,
    pub kind: MemoryKind,
}

#[derive(Clone, PartialEq)]
pub enum MemoryKind {
    /// A mutable variable.
    Cell,
    /// One field of the elements of all the local sequences that may meet in a variable.
    Array,
    /// Like `Array`, for the field that is the length of a nested sequence.
    Lengths,
    /// A part of an argument or of a constant.
    Input(Rc<Path>),
    /// The same part of the caller's gradient buffer.
    Gradient(Rc<Path>),
    /// The same part of the direction of a Hessian-vector product.
    Direction(Rc<Path>),
    /// A stack of records.
    Tape,
}

/// The way from an argument or a constant to the numbers in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path {
    /// The position of a parameter, or else the name of a constant.
    pub root: Result<usize, String>,
    pub steps: Vec<Step>,
    pub is_differentiated: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Field(String),
    /// A field of another module's, and the function that borrows it. A gradient has it as a field.
    Private(String, String),
    /// Into what generated code may not name, and why. That is an obstacle only if something is read there.
    Hidden(String),
    /// By the next of a slot's indices.
    Index,
    /// A field of a variant, with the paths of that and of the gradient's.
    Payload {
        variant: String,
        of_gradient: String,
        field: String,
    },
    /// Through a reference to a number, which a gradient does not have.
    Referent,
    /// Whether the value is this variant.
    Is(String),
    /// To the references that this function iterates over, as a sequence.
    Listed(String),
    /// To the result of a function of std, which takes a reference to the value and then this argument.
    Call(String, Vec<Piece>),
    /// To the result of these method calls, which ask a trait object for one type.
    Downcast(String),
}

/// A part of the code of an argument.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Code(String),
    /// The next of a slot's indices.
    Index,
    /// An input, which takes as many of them as it needs.
    Place(Path),
}

/// A cell, or an element.
///
/// A value with lanes at an index without them is one element if the memory has lanes too, and
/// otherwise a run of consecutive elements. An index with lanes gives each lane its own element.
#[derive(Clone, PartialEq)]
pub struct Slot {
    pub memory: Memory,
    pub indices: Vec<Var>,
    /// Whether the element may be missing: it then reads as zero, and writes are dropped.
    pub lenient: bool,
}

impl From<Memory> for Slot {
    fn from(memory: Memory) -> Slot {
        Slot {
            memory,
            indices: Vec::new(),
            lenient: false,
        }
    }
}

impl Slot {
    pub fn at(memory: Memory, index: Var) -> Slot {
        Slot {
            indices: vec![index],
            ..memory.into()
        }
    }

    pub fn read(&self) -> Op {
        Op::Read {
            memory: self.memory,
            lenient: self.lenient,
        }
    }

    /// The same position in other memory.
    pub fn of(&self, memory: Memory) -> Slot {
        Slot {
            memory,
            ..self.clone()
        }
    }
}

impl Path {
    pub fn then(&self, step: Step) -> Path {
        let mut longer = self.clone();
        longer.steps.push(step);
        longer
    }

    /// Its own steps, and those of the inputs in its arguments.
    pub fn all_steps(&self) -> Vec<&Step> {
        let mut all = Vec::from_iter(&self.steps);
        for piece in self.pieces() {
            if let Piece::Place(path) = piece {
                all.extend(path.all_steps());
            }
        }
        all
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.steps.iter().flat_map(|step| match step {
            Step::Call(_, pieces) => &pieces[..],
            _ => &[],
        })
    }

    pub fn leading_fields(&self) -> usize {
        self.steps.iter().take_while(|own| own.is_field()).count()
    }

    /// How many steps lead to a listing that is made once for the call. Any other finds each item anew.
    pub fn outer_listing(&self) -> Option<usize> {
        let fields = self.leading_fields();
        matches!(self.steps.get(fields)?, Step::Listed(_)).then_some(fields + 1)
    }

    /// Whether it may lead nowhere, as into another variant.
    pub fn is_conditional(&self) -> bool {
        self.steps[self.outer_listing().unwrap_or(0)..]
            .iter()
            .any(|step| {
                matches!(
                    step,
                    Step::Payload { .. } | Step::Call(..) | Step::Listed(_)
                )
            })
    }

    /// How many indices it takes.
    pub fn depth(&self) -> usize {
        let in_arguments = self.pieces().map(|piece| match piece {
            Piece::Code(_) => 0,
            Piece::Index => 1,
            Piece::Place(path) => path.depth(),
        });
        self.steps
            .iter()
            .filter(|step| **step == Step::Index)
            .count()
            + in_arguments.sum::<usize>()
    }
}

impl Step {
    pub fn is_field(&self) -> bool {
        matches!(self, Step::Field(_) | Step::Private(..))
    }
}

impl MemoryInfo {
    pub fn is_cell(&self) -> bool {
        self.kind == MemoryKind::Cell
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, MemoryKind::Array | MemoryKind::Lengths)
    }

    pub fn path(&self) -> Option<&Rc<Path>> {
        match &self.kind {
            MemoryKind::Input(path) | MemoryKind::Gradient(path) | MemoryKind::Direction(path) => {
                Some(path)
            }
            _ => None,
        }
    }

    /// Whether the elements at consecutive last indices lie side by side.
    pub fn is_contiguous(&self) -> bool {
        self.path().is_none_or(|path| match path.steps[..] {
            [.., Step::Listed(_), Step::Index] => false,
            [.., Step::Index] => !path.is_conditional(),
            _ => false,
        })
    }
}
