//! From Rust to the IR, by running the function on symbols.
//!
//! Structs, references, closures, iterators and calls are all gone afterwards. Whatever is not known
//! for certain declines the function, and leaves it to the general path.

mod builtins;
mod code;
mod entry;
mod finish;
mod inference;
mod memory;
mod model;
mod names;
mod obstacles;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::Span;

use super::ir::{Block, Program, Tables, Var};
use super::source::{Crate, Entry, ModuleId};
use crate::assumptions::Assumptions;
use crate::budget::Effort;
use crate::job::{Derivative, Job};
use code::control::Join;
use memory::tables::TablesRead;
use model::outcome::{Name, Outcome, Site, Stop, decline};
use model::regions::Regions;
use model::types::{Shape, TypeId, Types};
use model::value::{Function, Scope};

/// Past this depth the compiler's own stack is at risk.
const MAX_DEPTH: usize = 400;
/// Past this the function would take too long to compile.
const MAX_VARS: usize = 60_000;

pub fn evaluate(
    source: &'static Crate,
    function: &'static Entry,
    job: &Job,
) -> Result<(Program, Assumptions), String> {
    let written_types = entry::WrittenTypes::of(job).map_err(|_| "a macro wrote its signature")?;
    let (mut types, mut lessons) = (Types::default(), Lessons::default());
    let is_second_order = job
        .wanted
        .iter()
        .any(|own| own.derivative == Derivative::Product);
    loop {
        job.effort.spend()?;
        types.begin_pass();
        let mut evaluator = Evaluator::new(source, function, &mut types, &mut lessons, job.effort);
        evaluator.mode.orders = 1 + usize::from(is_second_order);
        let outcome = evaluator.entry(job, &written_types);
        let is_learnt = |&ty: &TypeId| !matches!(evaluator.types.shape(ty), Shape::Unknown);
        let reason = match outcome {
            _ if evaluator.pending.awaited.iter().any(is_learnt) => continue,
            Err(Stop::Retry) => continue,
            Err(Stop::Declined(reason)) => reason,
            _ if !evaluator.obstacles.is_empty() => return Err(evaluator.obstacles()),
            Ok(outcome) => return evaluator.finish(outcome),
            Err(_) => "it always prints, formats or panics".to_owned(),
        };
        evaluator.note_obstacle(reason);
        return Err(evaluator.obstacles());
    }
}

/// What one pass leaves for the next, besides the types.
#[derive(Default)]
struct Lessons {
    site_types: HashMap<Site, TypeId>,
    /// The loops that are too large to unroll, and the long ones that are worth it.
    unrolls: HashMap<Site, bool>,
    /// The `collect`s into anything but a `Vec`, each with the name of that.
    collected_into: HashMap<Site, Name>,
    /// The sums and products whose items are no numbers, with the type of those.
    summands: HashMap<Site, TypeId>,
    /// The `map`s whose closures have effects, and so take their items in order.
    maps_in_order: HashSet<Site>,
    /// The trait of each written `dyn`, and the type that each one inside itself stands for.
    written_as: BTreeMap<TypeId, &'static Entry>,
    tables_read: TablesRead,
    /// The functions that call themselves too often to be inlined.
    routines: HashSet<*const syn::Signature>,
    /// Each routine's parameters that a call of it does not just hand on.
    varying: HashSet<(Site, usize)>,
}

/// What went into a plain function, and so must be constant.
struct Passed<T> {
    value: T,
    callee: String,
    at: Option<Span>,
}

/// What can be judged only when the pass is over.
#[derive(Default)]
struct Pending<'a> {
    constant_numbers: Vec<Passed<Var>>,
    constant_regions: Vec<Passed<TypeId>>,
    has_open_length: bool,
    /// The types that a `Default::default()` or an `into()` had to do without.
    awaited: Vec<TypeId>,
    has_function_pointer: bool,
    /// The type of an item that a sum or a product has just failed on.
    unsummed: Option<TypeId>,
    /// Whether a written type was not known, and so may be a collection.
    has_foreign_types: bool,
    borrowed_number_calls: Vec<names::rivals::BorrowedNumberCall>,
    untyped_literals: Vec<inference::defaults::UntypedLiteral<'a>>,
    /// Written types that no value has kept, such as that of a `None`. A reference may have been coerced to one.
    dropped_types: Vec<TypeId>,
    /// What the variants that a value is not would hold, since this was last cleared.
    absent_payloads: Vec<TypeId>,
    guesses: Vec<inference::dropped::Guess<'a>>,
    /// The user's names and literals that any call has evaluated.
    seen: BTreeSet<*const syn::Expr>,
    /// Of the values that were handed to code whose signature is not applied.
    escaped_types: Vec<TypeId>,
    /// Whether one of two references was taken off something that a copy would not share.
    strips_a_reference: bool,
    /// The derives that were taken for std's.
    derives: RefCell<BTreeSet<String>>,
    /// Of the values that rustc gives one type with others which were not evaluated, such as a skipped arm's.
    unjoined_types: Vec<TypeId>,
    /// The first type of each closure's arguments, by position, and then of its result.
    closure_types: HashMap<(model::captures::ClosureId, usize), TypeId>,
    /// The crate's types that were reached through a reference, by their keys.
    borrowed_types: BTreeSet<Name>,
    /// The integers whose methods std has only for the signed types, or only for the others.
    one_sided_calls: Vec<builtins::primitive::OneSidedCall>,
    /// Rust knows the type of a number that has a method called, or is a type parameter's. So must this.
    must_be_settled: Vec<(TypeId, model::types::Class)>,
    /// The types of the numbers that the user computes with, and so may overflow or round.
    widths_that_matter: Vec<TypeId>,
    /// Whether some branch prints, and so is left to the general path.
    prints: bool,
}

/// How the current code is evaluated.
#[derive(Default)]
struct Mode {
    /// Whether a branch lies around the current code.
    is_conditional: bool,
    /// How many derivatives are taken.
    orders: usize,
    /// Whether elements are read that may not exist.
    is_lenient: bool,
    /// Memory older than this must not be written.
    quiet_below: usize,
    /// The `map`s whose closures are running, since that was set.
    maps: Vec<Site>,
    /// The call that is evaluated next, if its items go nowhere but into a closure.
    consumed: Option<*const syn::ExprMethodCall>,
}

struct Evaluator<'a> {
    source: &'static Crate,
    /// The one that is differentiated.
    function: &'static Entry,
    /// Its module, where the generated code goes.
    home: ModuleId,
    types: &'a mut Types,
    lessons: &'a mut Lessons,
    effort: &'a Effort,

    tables: Tables,
    var_types: Vec<TypeId>,
    memory_types: Vec<TypeId>,
    captures: model::captures::Captures,
    /// The numbers that follow from literals alone.
    foldable: BTreeSet<Var>,
    /// How many calls of `powi` had another exponent.
    open_powers: usize,
    /// How often an `Index`, an `IndexMut` or a `Deref` of the user's has given an element.
    own_indexings: usize,
    assumptions: Assumptions,
    mode: Mode,
    pending: Pending<'a>,
    regions: Regions,
    /// The crate's traits in the `impl Trait` results so far, if there was any.
    opaque_bounds: Option<Vec<&'static Entry>>,
    obstacles: Vec<(Option<Span>, String)>,

    /// The block being built.
    stmts: Block,
    scope: Scope<'a>,
    site: Site,
    /// The innermost of the user's expressions.
    at: Option<Span>,
    depth: usize,
    /// The declarations whose fields are being read.
    open_types: Vec<&'static Entry>,
    calls: Vec<Function<'a>>,
    recursion: code::recursion::Recursion<'a>,
    /// How many places so far hand the call to the general path, whether or not the function panics there.
    give_ups: usize,
    /// The counters of the enclosing loops.
    loops: Vec<Var>,
    joins: Vec<Join>,
}

impl<'a> Evaluator<'a> {
    fn new(
        source: &'static Crate,
        function: &'static Entry,
        types: &'a mut Types,
        lessons: &'a mut Lessons,
        effort: &'a Effort,
    ) -> Self {
        Evaluator {
            source,
            function,
            home: function.module,
            types,
            lessons,
            effort,
            tables: Tables::default(),
            var_types: Vec::new(),
            memory_types: Vec::new(),
            captures: model::captures::Captures::default(),
            foldable: BTreeSet::new(),
            open_powers: 0,
            own_indexings: 0,
            assumptions: Assumptions::default(),
            opaque_bounds: None,
            obstacles: Vec::new(),
            recursion: code::recursion::Recursion::default(),
            give_ups: 0,
            regions: Regions::default(),
            pending: Pending::default(),
            mode: Mode::default(),
            stmts: Vec::new(),
            scope: Scope::of(function.module),
            site: 0,
            at: None,
            depth: 0,
            open_types: Vec::new(),
            calls: Vec::new(),
            loops: Vec::new(),
            joins: Vec::new(),
        }
    }

    fn at_site<T>(&mut self, step: impl Hash, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, mut hasher) = (self.site, DefaultHasher::new());
        (outer, step).hash(&mut hasher);
        self.site = hasher.finish();
        let outcome = inside(self);
        self.site = outer;
        outcome
    }

    /// A type that keeps what earlier passes learnt of it.
    fn type_at_site(&mut self, role: &str) -> TypeId {
        self.at_site(role, |this| {
            *this
                .lessons
                .site_types
                .entry(this.site)
                .or_insert_with(|| this.types.add(Shape::Unknown))
        })
    }

    fn in_scope<T>(&mut self, scope: Scope<'a>, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let outcome = inside(self);
        self.scope = outer;
        outcome
    }

    /// Reads elements that may not exist.
    fn leniently<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode.is_lenient, true);
        let outcome = inside(self);
        self.mode.is_lenient = outer;
        outcome
    }

    /// Declines if `inside` changes anything, for it may not run as often as Rust would have it.
    fn quietly<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(
            &mut self.mode.quiet_below,
            self.tables.memories.len().max(1),
        );
        let maps = std::mem::take(&mut self.mode.maps);
        let outcome = inside(self);
        (self.mode.quiet_below, self.mode.maps) = (outer, maps);
        outcome
    }

    fn deeper<T>(&mut self, inside: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_DEPTH || self.tables.vars.len() > MAX_VARS {
            return Err(decline(
                "it is too large or too deeply nested, with its callees",
            ));
        }
        // The next pass says why.
        self.effort.spend().map_err(|_| Stop::Retry)?;
        self.depth += 1;
        let outcome = inside(self);
        self.depth -= 1;
        outcome
    }
}
