//! The statements.

use proc_macro2::{Span, TokenStream};
use syn::{Ident, Lifetime};

use super::place::{Int, Place, Relation, Step, VarId};
use super::ty::Ty;
use super::vars::Vars;

/// A function or a closure that is handed to one.
#[derive(Clone)]
pub struct Function {
    pub params: Vec<Param>,
    /// The shadows of a closure's captures.
    pub environment: Option<VarId>,
    pub body: Block,
    pub result: VarId,
    /// Whether it puts a differentiated value into the error that it returns.
    pub reports_floats: bool,
}

#[derive(Clone)]
pub struct Param {
    pub var: VarId,
    /// Whether the caller sees what the body does to it.
    pub written: bool,
    /// Whether it is written as a slice, so that its shadow is one too.
    pub is_slice: bool,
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
    /// For a check: the variable without whose derivative it is needless.
    pub guards: Option<VarId>,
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
    /// Makes a `Pointer` stand for a place. None is left for the emitter.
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
    pub rule: ScalarOp,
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
pub enum ScalarOp {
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
    pub error: ErrorFate,
    /// Whether the callee returns `impl Iterator`, and so its siblings the items themselves.
    pub gives_items: bool,
    pub span: Span,
}

/// What becomes of the error, if a call returns a `Result`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorFate {
    Dropped,
    Returned,
    /// Or unknown.
    Read,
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

impl Callee {
    /// That of a function or a method.
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Callee::Function(path) | Callee::Associated(syn::ExprPath { path, .. }) => {
                path.segments.last().map(|last| &last.ident)
            }
            Callee::Method { name, .. } => Some(name),
            Callee::Operator(_) | Callee::Closure(..) => None,
        }
    }
}

/// How a receiver that may not be `Differentiable` is borrowed to find out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Direct,
    /// Like `Direct`, for a receiver that is no `&mut` and cannot be lent as one.
    ReadOnly,
    Shared,
    Exclusive,
    /// It seems to be a skipped field. The fallback, which this leads to, accepts nothing else.
    Skipped,
    /// It may be a trait object, whose siblings are another type's.
    Object,
    /// The same, for a method that takes `&mut self`.
    ObjectMut,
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
    pub is_while: bool,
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
