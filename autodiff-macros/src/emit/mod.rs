//! From the IR to Rust. `forward` writes the sweep that runs the user's code, with tangents or saves
//! as the mode asks; `backward` writes its transpose, which becomes the pullback.

mod backward;
mod call;
mod checkpoint;
mod fallback;
mod forward;
mod fusion;
mod kernel;
mod lens;
mod shadow;
mod slots;
mod tolerance;
mod trace;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;

use crate::analyse::{Fusion, Saves};
use crate::ir::{Block, Callee, Function, Program, ShadowType, Stmt, VarId, Vars};
use crate::mode::Mode;
use forward::Within;
use shadow::Side;

pub use lens::lens;
pub use trace::description;

pub fn sibling(program: &Program, mode: Mode) -> TokenStream {
    let preamble = preamble(program, mode);
    let body = Emitter::new(&program.vars, &program.function, mode, Purpose::Run)
        .function(is_erased(program), None);
    quote!(#preamble #body)
}

/// A reverse sibling with a second body for `f::trace`, made from `traced`, the same program again.
pub fn traceable_sibling(program: &Program, traced: &Program, name: &Ident) -> TokenStream {
    let (preamble, erase) = (preamble(program, Mode::Reverse), is_erased(program));
    let mut usual = Emitter::new(
        &program.vars,
        &program.function,
        Mode::Reverse,
        Purpose::Run,
    )
    .function(erase, None);
    let traced = Emitter::new(
        &traced.vars,
        &traced.function,
        Mode::Reverse,
        Purpose::Trace,
    )
    .function(true, Some(name));
    let mut traced =
        quote!(__trace::apart(move || { use __trace::{Seen as _, Unseen as _}; #traced }));
    if !erase {
        (usual, traced) = (
            quote!(__trace::usual({ #usual })),
            quote!(__trace::traced(#traced)),
        );
    }
    quote! {
        use __rt::trace::hooks as __trace;
        #preamble
        if !__call.depth().is_traced() { #usual } else { #traced }
    }
}

/// The items that a body needs.
fn preamble(program: &Program, mode: Mode) -> TokenStream {
    let (items, fallbacks) = (&program.items, fallback::declare(&program.function, mode));
    let mut has_checkpoint = false;
    program
        .function
        .body
        .walk_with_closures(&mut |stmt| has_checkpoint |= stmt.is_checkpoint());
    let imports = has_checkpoint.then(|| {
        quote!(
            use __rt::checkpoint::methods::*;
        )
    });
    quote!(#imports #items #fallbacks)
}

fn is_erased(program: &Program) -> bool {
    program.erase || may_recurse(&program.function)
}

/// Whether the pullback might contain itself, through any number of other functions.
fn may_recurse(function: &Function) -> bool {
    let mut calls_out = false;
    function.body.walk_with_closures(&mut |stmt| {
        calls_out |= matches!(stmt, Stmt::Call(call) if match &call.callee {
            Callee::Operator(_) => false,
            Callee::Method { name, .. } => !crate::ir::is_float_method(name) && name != "len",
            _ => true,
        });
    });
    calls_out
}

/// What a body is written for. All but the first take the scalar path: no kernels and no fusions.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Run,
    Trace,
}

struct Emitter<'a> {
    vars: &'a Vars,
    function: &'a Function,
    mode: Mode,
    purpose: Purpose,
    reports: trace::Reports,
    saves: Saves,
    /// By the counter of their loop.
    fusions: BTreeMap<VarId, Fusion>,
    /// The variables that are defined on every path and outside every loop.
    unconditional: BTreeSet<VarId>,
    /// False in the first run of a checkpoint.
    is_saving: bool,
    /// The names of all variables.
    taken: Rc<HashSet<String>>,
}

impl<'a> Emitter<'a> {
    fn new(vars: &'a Vars, function: &'a Function, mode: Mode, purpose: Purpose) -> Self {
        let params = function.params.iter().map(|param| param.var);
        let unconditional = function
            .body
            .stmts
            .iter()
            .flat_map(Stmt::defines)
            .chain(params)
            .collect();
        let mut emitter = Emitter {
            vars,
            function,
            mode,
            purpose,
            reports: if purpose == Purpose::Trace {
                trace::Reports::of(function)
            } else {
                trace::Reports::default()
            },
            saves: Saves::of(function, vars, mode, purpose != Purpose::Run),
            fusions: BTreeMap::new(),
            unconditional,
            is_saving: mode.has_pullback(),
            taken: Rc::new(vars.all().map(|(_, var)| var.name.to_string()).collect()),
        };
        if mode.has_pullback() && purpose == Purpose::Run {
            emitter.find_fusions(&function.body);
        }
        emitter
    }

    fn without_saves(&self) -> Self {
        Emitter {
            reports: trace::Reports::default(),
            saves: Saves::default(),
            fusions: BTreeMap::new(),
            unconditional: BTreeSet::new(),
            is_saving: false,
            taken: self.taken.clone(),
            ..*self
        }
    }

    fn find_fusions(&mut self, block: &Block) {
        for stmt in &block.stmts {
            match stmt {
                _ if stmt.is_checkpoint() => {}
                Stmt::Loop(repeat) => self.fusions.extend(
                    Fusion::of(repeat, self.function, self.vars)
                        .map(|fusion| (repeat.counter, fusion)),
                ),
                _ => stmt
                    .blocks()
                    .into_iter()
                    .for_each(|inner| self.find_fusions(inner)),
            }
        }
    }

    /// `name` is for a trace, and a closure has none.
    fn function(&self, erase: bool, name: Option<&Ident>) -> TokenStream {
        let (enter, leave) = self.report_frame(name).unzip();
        let (tangents, storage) = (
            self.receive_tangents(),
            self.mode.has_pullback().then(|| self.storage()),
        );
        let sweep = self.forward(&self.function.body, Within::default());
        let mut results = vec![self.plain_name(self.function.result)];
        if self.mode.has_tangents() {
            results.push(self.shadow_name(Side::Tangent, self.function.result));
        }
        let pullback = self.mode.has_pullback().then(|| self.pullback(erase));
        let body = self
            .accelerated(quote!(#enter #tangents #storage #sweep #leave (#(#results,)* #pullback)));
        quote!(let __depth = __rt::Call::depth(&__call); #body)
    }

    /// Has `body` compiled for wider SIMD registers too, if it can use them.
    fn accelerated(&self, body: TokenStream) -> TokenStream {
        if self.saves.has_kernels() && self.function.environment.is_none() {
            quote!(__rt::accelerated(#[inline(always)] || { #body }))
        } else {
            body
        }
    }

    /// Binds the tangent of each parameter, and of a closure's captures.
    fn receive_tangents(&self) -> Option<TokenStream> {
        if !self.mode.has_tangents() {
            return None;
        }
        let names = self
            .function
            .params
            .iter()
            .map(|param| self.shadow_name(Side::Tangent, param.var));
        let Some(environment) = self.function.environment else {
            let positions = (0..).map(Literal::usize_unsuffixed);
            let loans = names.zip(positions).map(|(name, position)| {
                quote!(let mut #name = __rt::Loan::new(__tangents.#position, &__tangent_ports.#position); let #name = #name.get();)
            });
            return Some(loans.collect());
        };
        let (captures, witness) = (
            self.shadow_name(Side::Tangent, environment),
            self.witness(Side::Tangent, environment),
        );
        Some(
            quote!(let (#(#names,)*) = __tangents; let #captures = __rt::captures(#witness, &mut __call);),
        )
    }

    /// Declares what the forward sweep leaves for the backward one.
    fn storage(&self) -> TokenStream {
        let mut storage = TokenStream::new();
        self.function.body.walk(&mut |stmt| {
            if let Some(var) = stmt
                .declares()
                .filter(|&var| self.number_type(Side::Adjoint, var).is_none())
            {
                let witness = self.witness(Side::Adjoint, var);
                storage.extend(quote!(let #witness = __rt::Witness::new();));
            }
            if let Stmt::Call(call) = stmt {
                storage.extend(self.declare_inertness(call));
            }
        });
        storage.extend(self.buffers(&self.function.body));
        storage.extend(self.keepers());
        storage.extend(self.outer_slots());
        storage.extend(
            self.fusions
                .iter()
                .map(|(&counter, fusion)| self.declare_fusion(counter, fusion)),
        );
        storage
    }

    fn pullback(&self, erase: bool) -> TokenStream {
        let function = self.function;
        let seed = self.shadow_name(Side::Adjoint, function.result);
        let targets = function
            .params
            .iter()
            .map(|param| self.shadow_name(Side::Adjoint, param.var));
        let (cursors, sweep) = (self.cursors(&function.body), self.backward(&function.body));
        let sweep = self.accelerated(quote!(#cursors #sweep));
        let witness = self.witness(Side::Adjoint, function.result);
        let seed_type = match self.number_type(Side::Adjoint, function.result) {
            Some(ty) => quote!(let mut #seed: #ty = #seed;),
            None => quote!(__rt::pin(#witness, &#seed);),
        };
        let erase = erase.then(|| quote!(__rt::Pullback::erased));
        let (call, captures) = match function.environment {
            None => (quote!(__call: __rt::Call<'_>), None),
            Some(environment) => {
                let (name, witness) = (
                    self.shadow_name(Side::Adjoint, environment),
                    self.witness(Side::Adjoint, environment),
                );
                (
                    quote!(mut __call),
                    Some(quote!(let #name = __rt::captures(#witness, &mut __call);)),
                )
            }
        };
        quote!(#erase(__rt::Pullback::new(__ports, move |mut #seed, (#(#targets,)*), #call| { #seed_type #captures #sweep })))
    }

    /// A closure of the same shape as a sibling.
    fn closure(&self) -> TokenStream {
        let params = self.function.params.iter().map(|param| {
            let (name, annotation) = (
                self.plain_name(param.var),
                self.vars[param.var].annotation.iter(),
            );
            quote!(#name #(: #annotation)*)
        });
        let tangents = self.mode.has_tangents().then(|| quote!(__tangents));
        let names = self
            .function
            .params
            .iter()
            .map(|param| self.plain_name(param.var));
        let ports = self
            .mode
            .has_pullback()
            .then(|| quote!(let __ports = __rt::ports_for((#(&#names,)*));));
        let body = self.function(false, None);
        quote!(|#(#params,)* mut __call, #tangents| { #ports #body })
    }

    /// Among the parameters.
    fn position_of(&self, var: VarId) -> Option<syn::Index> {
        self.function
            .params
            .iter()
            .position(|param| param.var == var)
            .map(syn::Index::from)
    }

    fn plain_name(&self, var: VarId) -> TokenStream {
        let name = &self.vars[var].name;
        quote!(#name)
    }

    /// `let name: type`
    fn binding(&self, var: VarId) -> TokenStream {
        let info = &self.vars[var];
        let (name, mutability, annotation) = (
            &info.name,
            info.mutable.then(|| quote!(mut)),
            info.annotation.iter(),
        );
        quote!(let #mutability #name #(: #annotation)*)
    }

    fn own_type(&self, var: VarId) -> ShadowType {
        let name = &self.vars[var].name;
        ShadowType::OfValue(if self.vars[var].ty.has_exclusive() {
            quote!(*#name)
        } else {
            quote!(#name)
        })
    }
}
