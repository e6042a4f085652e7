//! The fast path's IR: typed operations on numbers and on lanes of numbers, flat memory, counted loops.
//!
//! Every operation is pure and cannot fail, so it may be moved or repeated freely. What could go
//! wrong in the user's code is a [`Stmt::Require`], which hands the whole call to the general path.

mod indices;
mod memory;
mod op;
#[cfg(test)]
pub mod parse;
mod print;
mod rule;
mod verify;
mod walk;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

pub use indices::{Linear, Slope};
pub use memory::{Memory, MemoryInfo, MemoryKind, Path, Piece, Slot, Step};
pub use op::{Expr, Literal, Op};
pub use rule::{Expense, Form, Reads, Rule};
pub use walk::{
    Definitions, any_loop, changes, declared_in, defined_in, growths, reach, walk, written_in,
};

#[derive(Clone, Default)]
pub struct Program {
    pub tables: Tables,
    pub body: Block,
    pub result: Var,
    /// The path of the variant that holds the result, if the function may fail.
    pub success: Option<&'static str>,
    pub outputs: Vec<Output>,
    pub products: Products,
}

/// An array that the caller gets, if the program does not give up.
#[derive(Clone, Copy)]
pub struct Output {
    pub array: Memory,
    /// That of the `&mut` parameter whose last contents it has. The result's follows the parameters'.
    pub position: usize,
    pub is_tangent: bool,
    /// A cell that says how much of the array counts, if not all of it may.
    pub length: Option<Memory>,
}

impl Output {
    pub fn memories(&self) -> impl Iterator<Item = Memory> {
        self.length.into_iter().chain([self.array])
    }

    /// The parameter that receives it.
    pub fn name(&self) -> String {
        let prefix = if self.is_tangent { "pushed" } else { "output" };
        format!("__{prefix}{}", self.position)
    }
}

/// How derivatives pass through the user's products.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Products {
    /// With the zero rule.
    #[default]
    Careful,
    /// Without it. A gradient that comes out infinite or NaN is taken back, and left to the general path.
    Quick,
}

/// What the numbers in statements stand for.
#[derive(Clone, Default)]
pub struct Tables {
    pub vars: Vec<VarInfo>,
    pub memories: Vec<MemoryInfo>,
}

/// A value that never changes. A literal needs no statement to define it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Clone)]
pub struct VarInfo {
    pub ty: Type,
    pub literal: Option<Literal>,
    /// Whether it is also computed where the user's code would not have, and so may be any garbage.
    pub speculative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int(&'static str),
    Float(&'static str),
}

pub type Block = Vec<Stmt>;

#[derive(Clone)]
pub enum Stmt {
    Let(Var, Expr),
    /// Begins a cell's life at zero, or ends that of an array's contents.
    Declare(Memory),
    Write(Slot, Var, WriteKind),
    /// Makes an array at least this long.
    Grow(Memory, Var),
    Require(Var),
    If(Var, Block, Block),
    Loop(Loop),
    Push(Memory, Vec<Var>),
    Pop(Memory, Vec<Var>),
    /// With `Leave`, the jumps that evaluation writes and `tidy::remove_jumps` replaces by flags.
    Labelled(Label, Block),
    Leave(Label),
    /// With `Recur`, which runs it again, the recursion that evaluation writes and `tidy` replaces by a loop.
    Routine(Block),
    Recur {
        has_effects: bool,
    },
}

pub type Label = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum WriteKind {
    Set,
    Add,
    /// Sets an element that nothing has used since its array was declared.
    Initialise,
}

#[derive(Clone)]
pub struct Loop {
    pub counter: Var,
    pub count: Var,
    /// A cell that ends the loop early, if it is true after an iteration.
    pub stop: Option<Memory>,
    pub reversed: bool,
    /// Whether the user asked for threads.
    pub is_parallel: bool,
    pub body: Block,
}

impl Loop {
    pub fn counted(counter: Var, count: Var, body: Block) -> Loop {
        Loop {
            counter,
            count,
            stop: None,
            reversed: false,
            is_parallel: false,
            body,
        }
    }

    pub fn is_innermost(&self) -> bool {
        !any_loop(&self.body, |_| true)
    }
}

impl Scalar {
    pub fn named(name: &str) -> Option<Scalar> {
        const INTEGERS: [&str; 10] = [
            "usize", "u8", "u16", "u32", "u64", "isize", "i8", "i16", "i32", "i64",
        ];
        let among = |names: &[&'static str]| names.iter().copied().find(|known| *known == name);
        let number = among(&INTEGERS)
            .map(Scalar::Int)
            .or(among(&["f32", "f64"]).map(Scalar::Float));
        number.or((name == "bool").then_some(Scalar::Bool))
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::Int(name) | Scalar::Float(name) => name,
        }
    }

    pub fn bytes(self) -> usize {
        match self.name() {
            "bool" => 1,
            name => name[1..].parse().map_or(8, |bits: usize| bits / 8),
        }
    }

    /// Whether an integer type has room for `number` on every target.
    pub fn holds(self, number: u64) -> bool {
        let bits = if self.name().ends_with("size") {
            32
        } else {
            8 * self.bytes()
        };
        u128::from(number) >> (bits - usize::from(self.name().starts_with('i'))) == 0
    }
}

impl Type {
    pub const BOOL: Type = Type::single(Scalar::Bool);
    pub const INDEX: Type = Type::single(Scalar::Int("usize"));

    pub const fn single(scalar: Scalar) -> Type {
        Type { scalar, lanes: 1 }
    }

    pub fn with_lanes(self, lanes: usize) -> Type {
        Type { lanes, ..self }
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float(_))
    }

    pub fn is_wide(self) -> bool {
        self.lanes > 1
    }

    pub fn bytes(self) -> usize {
        self.lanes * self.scalar.bytes()
    }
}

impl Tables {
    pub fn var(&mut self, ty: Type) -> Var {
        self.vars.push(VarInfo {
            ty,
            literal: None,
            speculative: false,
        });
        Var(self.vars.len() - 1)
    }

    pub fn literal(&mut self, ty: Type, literal: Literal) -> Var {
        let var = self.var(ty);
        self[var].literal = Some(literal);
        var
    }

    pub fn position(&mut self, number: usize) -> Var {
        self.literal(Type::INDEX, Literal::Whole(number as u64))
    }

    pub fn truth(&mut self, truth: bool) -> Var {
        self.literal(Type::BOOL, Literal::Whole(truth.into()))
    }

    pub fn zero(&mut self, ty: Type) -> Var {
        self.literal(ty, Literal::Whole(0))
    }

    pub fn text(&mut self, ty: Type, code: &str) -> Var {
        self.literal(ty, Literal::Code(Rc::from(code)))
    }

    /// The value of a literal integer or `bool`, or of a float that is a symbolic zero or one.
    pub fn whole(&self, var: Var) -> Option<u64> {
        match self[var].literal {
            Some(Literal::Whole(number)) => Some(number),
            _ => None,
        }
    }

    pub fn memory(&mut self, ty: Type, kind: MemoryKind) -> Memory {
        self.memories.push(MemoryInfo { ty, kind });
        Memory(self.memories.len() - 1)
    }

    /// Appends an operation to `block`.
    pub fn define(&mut self, block: &mut Block, ty: Type, op: Op, args: &[Var]) -> Var {
        let var = self.var(ty);
        block.push(Stmt::Let(
            var,
            Expr {
                op,
                args: args.to_vec(),
            },
        ));
        var
    }

    /// Like `define`, for an operation whose type follows from its last argument's.
    pub fn apply(&mut self, block: &mut Block, op: Op, args: &[Var]) -> Var {
        let ty = args.last().map_or(Type::INDEX, |&last| self[last].ty);
        self.define(block, op.result_type(ty), op, args)
    }

    pub fn read(&mut self, block: &mut Block, ty: Type, slot: &Slot) -> Var {
        self.define(block, ty, slot.read(), &slot.indices)
    }

    pub fn read_cell(&mut self, block: &mut Block, cell: Memory) -> Var {
        self.read(block, self[cell].ty, &cell.into())
    }

    pub fn declare_cell(&mut self, block: &mut Block, ty: Type) -> Memory {
        let cell = self.memory(ty, MemoryKind::Cell);
        block.push(Stmt::Declare(cell));
        cell
    }
}

impl Index<Var> for Tables {
    type Output = VarInfo;

    fn index(&self, var: Var) -> &VarInfo {
        &self.vars[var.0]
    }
}

impl IndexMut<Var> for Tables {
    fn index_mut(&mut self, var: Var) -> &mut VarInfo {
        &mut self.vars[var.0]
    }
}

impl Index<Memory> for Tables {
    type Output = MemoryInfo;

    fn index(&self, memory: Memory) -> &MemoryInfo {
        &self.memories[memory.0]
    }
}
