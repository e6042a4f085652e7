//! The intermediate representation: the user's function as plain Rust, in small steps, interleaved
//! with *linear* statements on shadows.
//!
//! A shadow mirrors a value and holds its derivative. Running the linear statements as they stand
//! is forward mode; running their transposes in the opposite order is reverse mode.

mod floats;
mod place;
mod ty;
mod walk;

use std::ops::{Index, IndexMut};

use proc_macro2::{Span, TokenStream};
use syn::{Ident, Lifetime};

pub use floats::{float_method_arity, is_float_method};
pub use place::{Int, IntOp, Place, Relation, Step};
pub use ty::Ty;

pub struct Program {
    pub vars: Vars,
    pub function: Function,
    /// Items and settings that both sweeps must see.
    pub items: TokenStream,
    /// Whether the pullback's type must be erased, whatever the body calls.
    pub erase: bool,
}

/// A function that returns a reference into one of its parameters.
pub struct Accessor {
    pub program: Program,
    /// One more than the index of the place that was returned, if there are several.
    pub selector: Option<VarId>,
    pub places: Vec<Place>,
    /// Whether those parameters are slices, whose lens must know their length.
    pub is_on_slice: bool,
}

/// A function that returns a shared reference into its first parameter.
pub struct Getter {
    pub program: Program,
    pub selection: Selection,
}

/// What a getter returns.
pub enum Selection {
    Place(Place),
    /// The variable holds one more than the index of the choice.
    Choice(VarId, Vec<Selection>),
    Unknown,
}

impl Selection {
    pub fn places(&self) -> Vec<&Place> {
        match self {
            Selection::Place(place) => vec![place],
            Selection::Choice(_, choices) => choices.iter().flat_map(Selection::places).collect(),
            Selection::Unknown => Vec::new(),
        }
    }
}

/// A function or a closure that is handed to one.
#[derive(Clone)]
pub struct Function {
    pub params: Vec<Param>,
    /// The shadows of a closure's captures.
    pub environment: Option<VarId>,
    pub body: Block,
    pub result: VarId,
}

#[derive(Clone)]
pub struct Param {
    pub var: VarId,
    /// Whether the caller sees what the body does to it.
    pub written: bool,
    /// Whether it is written as a slice, so that its shadow is one too.
    pub is_slice: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VarId(usize);

impl VarId {
    pub fn number(self) -> u32 {
        self.0 as u32
    }
}

pub struct Var {
    /// Unique in the program.
    pub name: Ident,
    pub ty: Ty,
    pub mutable: bool,
    pub annotation: Option<syn::Type>,
    /// How to compute this index again.
    pub formula: Option<Int>,
    /// For an index that is read from a parameter and never stored: the code that reads it.
    pub source: Option<TokenStream>,
    /// For an index that is the length of a sequence: the shadow of that.
    pub length_of: Option<Place>,
    /// Whether a `&mut` into it is kept in a variable outside every loop.
    pub lent: bool,
    /// Where this float was read.
    pub origin: Option<Place>,
    /// The name that the user gave it, for a trace.
    pub label: Option<Ident>,
    /// The shadow that it shares with another variable.
    pub alias: Option<Place>,
    /// How often the plain code uses this temporary, if that is known.
    pub uses: Option<u8>,
    /// Whether a `let` or a pattern names it.
    pub is_named: bool,
    /// Set if it has no value, and its shadow is only the address of another.
    pub pointer: Option<Pointer>,
    /// The fields of this struct or enum that were given shared references.
    pub references: Vec<Vec<Step>>,
    /// Whether it is `&owner.field`, uncoerced, so that the field stays as it is while this is in use.
    pub borrows_field: bool,
    /// Whether it is the lens of a [`View`].
    pub is_view: bool,
    /// Whether its shadow is declared outside a loop, and yet carries nothing from one turn to the next.
    pub is_refilled: bool,
    /// Whether it stands for the shadow that a chosen constant lacks, so that no callee may write it.
    pub is_stand_in: bool,
}

/// The part that a variable plays in following a `&mut` that may be pointed elsewhere.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointer {
    /// It moves when the user's `&mut` does.
    Variable,
    /// It is where that one pointed at one mention, which may be in order to move it.
    ReadFrom(VarId),
    /// The same, once another variable holds it.
    Fixed,
}

#[derive(Default)]
pub struct Vars(Vec<Var>);

impl Vars {
    pub fn add(&mut self, name: Ident, ty: Ty) -> VarId {
        self.0.push(Var {
            name,
            ty,
            mutable: false,
            annotation: None,
            formula: None,
            source: None,
            length_of: None,
            lent: false,
            origin: None,
            label: None,
            alias: None,
            uses: None,
            is_named: false,
            pointer: None,
            references: Vec::new(),
            borrows_field: false,
            is_view: false,
            is_refilled: false,
            is_stand_in: false,
        });
        self.newest()
    }

    /// A variable for a stage after lowering.
    pub fn generated(&mut self, stem: &str, ty: Ty) -> VarId {
        self.add(quote::format_ident!("__{stem}_{}", self.len()), ty)
    }

    pub fn forget_aliases(&mut self, is_gone: impl Fn(&Place) -> bool) {
        for var in &mut self.0 {
            var.alias.take_if(|place| is_gone(place));
        }
    }

    pub fn named(&self, name: &Ident) -> Option<&Var> {
        self.0.iter().find(|var| var.name == *name)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> impl Iterator<Item = (VarId, &Var)> {
        (0..).map(VarId).zip(&self.0)
    }

    pub fn newest(&self) -> VarId {
        VarId(self.0.len() - 1)
    }
}

impl Index<VarId> for Vars {
    type Output = Var;

    fn index(&self, id: VarId) -> &Var {
        &self.0[id.0]
    }
}

impl IndexMut<VarId> for Vars {
    fn index_mut(&mut self, id: VarId) -> &mut Var {
        &mut self.0[id.0]
    }
}

#[derive(Clone, Default)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    /// The plain value of the block.
    pub tail: TokenStream,
}

#[derive(Clone)]
pub enum Stmt {
    Plain(Plain),
    /// Gives a variable a zero shadow.
    Declare(VarId, Option<ShadowType>),
    /// Settles the type of a shadow that was declared before its value existed.
    Link(VarId, ShadowType),
    Flow(Flow),
    Fetch(Fetch),
    Scalar(Scalar),
    /// Finds an element of a container whose type only rustc knows.
    Locate(Locate),
    Call(Call),
    Branch(Branch),
    Loop(Loop),
}

impl Stmt {
    pub fn plain(code: TokenStream) -> Stmt {
        Stmt::Plain(Plain {
            code,
            ..Plain::default()
        })
    }

    /// `let result = code;`
    pub fn define(result: VarId, code: TokenStream) -> Stmt {
        Stmt::Plain(Plain {
            result: Some(result),
            code,
            ..Plain::default()
        })
    }
}

/// Rust that touches no shadow.
#[derive(Clone, Default)]
pub struct Plain {
    /// When set, `code` is an expression that initialises this variable.
    pub result: Option<VarId>,
    pub code: TokenStream,
    /// The variables that a pattern in or around `code` binds.
    pub binds: Vec<VarId>,
    /// The labels that `code` may jump to.
    pub exits: Vec<Lifetime>,
    /// For an assignment: the shadow of its left side, and that side.
    pub assigns: Option<(Place, TokenStream)>,
    /// For an assignment: the temporary that is its right side, if nothing else uses it.
    pub temporary: Option<VarId>,
}

#[derive(Clone)]
pub enum ShadowType {
    /// That of this plain place expression.
    OfValue(TokenStream),
    /// That of another shadow.
    OfShadow(Place),
    /// Nested pairs, for a closure's captures.
    List(Vec<ShadowType>),
}

/// `to = from` or `to += from`, on shadows of any shape.
#[derive(Clone)]
pub struct Flow {
    pub to: Place,
    /// `None` is zero.
    pub from: Option<Place>,
    pub kind: FlowKind,
    /// Kept even when nothing reads `to`, because rustc must check it.
    pub checked: bool,
    /// Whether `to` is a whole variable that has had no value before, so its adjoint need not be cleared.
    pub fills: bool,
    pub span: Span,
}

/// Runs the flow of a [`Form::Fetched`] in its place, unless an earlier turn of the loop has.
#[derive(Clone)]
pub struct Fetch {
    pub flow: Flow,
    pub is_due: VarId,
    /// That of the branch's arm.
    pub flag: VarId,
}

impl Flow {
    /// The start and the length of what is kept, if it is `slice = &slice[range]`.
    pub fn narrows_to(&self) -> Option<(&Int, &Int)> {
        let from = self.from.as_ref().filter(|_| self.kind == FlowKind::Copy)?;
        match from.relation_to(&self.to) {
            Relation::Inside([Step::Range(start, len)]) => Some((start, len)),
            _ => None,
        }
    }

    /// Gives a new variable its first shadow.
    pub fn filling(var: VarId, from: Place, kind: FlowKind, span: Span) -> Flow {
        Flow {
            to: var.into(),
            from: Some(from),
            kind,
            checked: false,
            fills: true,
            span,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlowKind {
    Copy,
    /// A copy that leaves zero behind.
    Move,
    /// Between numeric types.
    Convert,
    Add,
    Subtract,
    /// Makes a [`Pointer`] stand for a place. None is left for the emitter.
    Point,
}

impl FlowKind {
    /// Whether the target keeps what it had.
    pub fn accumulates(self) -> bool {
        matches!(self, FlowKind::Add | FlowKind::Subtract)
    }
}

/// One operation on floats, which declares the shadow of its result.
#[derive(Clone)]
pub struct Scalar {
    pub result: VarId,
    pub code: TokenStream,
    pub rule: Rule,
    pub operands: Vec<Operand>,
    pub span: Span,
}

impl Scalar {
    /// The positions and the shadows of the operands that have one.
    pub fn active_operands(&self) -> impl Iterator<Item = (usize, &Place)> {
        let operands = self.operands.iter().enumerate();
        operands.filter_map(|(position, operand)| Some((position, operand.shadow.as_ref()?)))
    }
}

#[derive(Clone, PartialEq)]
pub enum Rule {
    Add,
    Subtract,
    Negate,
    Multiply,
    /// A row of the runtime's table.
    Table(Ident),
}

#[derive(Clone)]
pub struct Operand {
    /// It has no side effect.
    pub code: TokenStream,
    /// The temporary that `code` is, if nothing else uses it.
    pub temporary: Option<VarId>,
    /// Absent where the rule is linear and never looks at it.
    pub value: Option<Atom>,
    pub shadow: Option<Place>,
    /// False for the exponent of `powi`.
    pub is_float: bool,
}

#[derive(Clone)]
pub enum Atom {
    Var(VarId),
    Literal(TokenStream),
}

#[derive(Clone)]
pub struct Locate {
    pub locator: VarId,
    pub by: Locator,
}

#[derive(Clone)]
pub enum Locator {
    Index {
        base: TokenStream,
        index: TokenStream,
        span: Span,
    },
    /// A call that returns `&mut` into an argument. `selector` is set to one more than its position.
    Accessor {
        result: VarId,
        selector: VarId,
        callee: Callee,
        args: Vec<TokenStream>,
    },
    View(View),
}

/// Asks a callee whether it is a getter, and where in its first argument the result would lie.
#[derive(Clone)]
pub struct View {
    /// Set to 1 if it is one, and otherwise to 0.
    pub found: VarId,
    pub callee: Callee,
    pub args: Vec<TokenStream>,
    /// Whether the result is an `Option`, whose reference is meant.
    pub is_payload: bool,
    pub span: Span,
}

impl View {
    /// With a variable for its lens.
    pub fn of(call: &Call, is_payload: bool, vars: &mut Vars) -> (VarId, View) {
        let lens = vars.generated("lens", Ty::Unknown);
        vars[lens].is_view = true;
        let view = View {
            found: vars.generated("found", Ty::Int),
            callee: call.callee.clone(),
            args: call
                .plain_arguments()
                .into_iter()
                .flatten()
                .cloned()
                .collect(),
            is_payload,
            span: call.span,
        };
        (lens, view)
    }
}

/// A call that rustc resolves to a sibling. It declares the shadow of its result.
#[derive(Clone)]
pub struct Call {
    pub result: VarId,
    pub callee: Callee,
    pub args: Vec<Arg>,
    /// Whether a float surely goes in. If not, the arguments may all turn out to be integers.
    pub certain: bool,
    /// Whether an argument's derivative may be lost here, to be reported at run time if it is needed.
    pub tolerant: bool,
    /// What may run in its place if no derivative of the result is needed.
    pub as_plain: Option<TokenStream>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Callee {
    Function(syn::Path),
    /// `Type::name`
    Associated(syn::ExprPath),
    Method {
        name: Ident,
        turbofish: Option<syn::AngleBracketedGenericArguments>,
        route: Route,
        /// What `Index` makes of a receiver that may turn out to be borrowed through `IndexMut`.
        element: Option<TokenStream>,
    },
    /// A marker of the runtime's `op` module.
    Operator(Ident),
    /// A closure parameter, with the place of its captures' shadows.
    Closure(TokenStream, Place),
}

/// How a receiver that may not be `Differentiable` is borrowed to find out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Direct,
    /// Like `Direct`, for a receiver that is no `&mut` and cannot be lent as one.
    ReadOnly,
    Shared,
    Exclusive,
}

impl Route {
    pub fn only_reads(self) -> bool {
        matches!(self, Route::ReadOnly | Route::Shared)
    }
}

#[derive(Clone)]
pub struct Arg {
    pub value: ArgValue,
    pub shadow: Option<Place>,
    /// Whether the callee may change it.
    pub written: bool,
    /// The slice of a parameter that this argument is.
    pub origin: Option<Place>,
}

#[derive(Clone)]
pub enum ArgValue {
    Plain(TokenStream),
    /// `borrow` is the `&` or `&mut` written before the callable, if any.
    Callable {
        borrow: TokenStream,
        callable: Callable,
        /// What the plain function could be given in its place. It is never run.
        plain: TokenStream,
    },
}

#[derive(Clone)]
pub enum Callable {
    Closure(Box<Function>),
    Named(Box<Callee>),
    /// A closure parameter that is passed on.
    Parameter(TokenStream),
}

#[derive(Clone)]
pub struct Branch {
    pub result: VarId,
    pub form: Form,
    pub arms: Vec<Arm>,
}

#[derive(Clone)]
pub enum Form {
    /// One arm that always runs.
    Block(Option<Lifetime>),
    If(TokenStream),
    Match(TokenStream),
    /// What follows a possible jump in the same block.
    Rest,
    /// One arm that counts as having run here, before a loop, if a [`Fetch`] in the loop runs.
    Fetched,
    /// `let pattern = value`, with one arm for its `else`.
    LetElse(TokenStream),
    /// One arm that always runs and that no jump leaves. It saves nothing, and the backward sweep runs it again.
    Checkpoint(Checkpoint),
}

impl Branch {
    /// Whether the backward sweep knows that `arm` ran once it knows that no earlier one did.
    pub fn is_implied(&self, arm: &Arm) -> bool {
        let is_exhaustive = match self.form {
            Form::Block(_) | Form::Checkpoint(_) | Form::Match(_) => true,
            Form::If(_) => self.arms.len() == 2,
            Form::Rest | Form::Fetched | Form::LetElse(_) => false,
        };
        is_exhaustive
            && self.arms.last().is_some_and(|last| last.flag == arm.flag)
            && self
                .arms
                .iter()
                .all(|arm| arm.block.stmts.iter().any(Stmt::is_linear))
    }
}

#[derive(Clone)]
pub struct Checkpoint {
    /// The variables from outside that it changes. Both runs must leave them the same.
    pub changed: Vec<VarId>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Arm {
    /// Names the flag that records whether the arm ran.
    pub flag: VarId,
    /// With its guard. Empty outside a `match`.
    pub pattern: TokenStream,
    pub block: Block,
}

#[derive(Clone)]
pub struct Loop {
    pub result: VarId,
    pub label: Lifetime,
    /// Counts iterations from zero, and names the loop.
    pub counter: VarId,
    /// `pattern in iterator`; absent for `loop`.
    pub items: Option<(TokenStream, TokenStream)>,
    /// Whether the iterator knows its length beforehand.
    pub is_counted: bool,
    /// The end of the range, for a loop over `0..end`.
    pub end: Option<Int>,
    pub body: Block,
}

/// An expression for what `place` points to if it is a shared reference, and else for where it lies.
pub fn target_of(place: &TokenStream, span: Span) -> TokenStream {
    quote::quote_spanned!(span=> (&__rt::Probe::of(&#place)).reference_target(&#place))
}
