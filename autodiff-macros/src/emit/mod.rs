//! From the IR to Rust. `forward` writes the sweep that runs the user's code, with tangents or saves
//! as the mode asks; `backward` writes its transpose, which becomes the pullback.

mod backward;
mod call;
mod callee;
mod checkpoint;
mod declarations;
mod fallback;
mod forward;
mod function;
mod fusion;
mod guards;
mod kernel;
mod lens;
#[cfg(feature = "inspect")]
mod listing;
mod loops;
mod products;
mod shadow;
mod slots;
mod stand_in;
mod tolerance;
mod trace;
mod unboxed;
mod view;

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;

use crate::analyse::{Fusion, Path, Saves, SingleUses};
use crate::ir::{Block, Callee, Function, Program, ShadowType, Stmt, VarId, Vars};
use crate::mode::Mode;
use forward::Within;
use shadow::Side;

pub use lens::lens;
#[cfg(feature = "inspect")]
pub use listing::listing;
pub use stand_in::stand_in;
pub use trace::description;
pub use view::view;

pub fn sibling(program: &Program, mode: Mode) -> TokenStream {
    let preamble = preamble(program, mode);
    let body = Emitter::new(&program.vars, &program.function, mode, Path::Usual)
        .function(is_erased(program, mode), None);
    quote!(#preamble #body)
}

/// A reverse sibling with a second body for `f::trace`, made from `traced`, the same program again.
/// With `inlining`, the usual body becomes a closure with that attribute.
pub fn traceable_sibling(
    program: &Program,
    traced: &Program,
    name: &Ident,
    inlining: Option<&TokenStream>,
) -> TokenStream {
    let (preamble, erase) = (
        preamble(program, Mode::Reverse),
        is_erased(program, Mode::Reverse),
    );
    let untraceable = Emitter::new(&program.vars, &program.function, Mode::Reverse, Path::Usual)
        .function(erase, None);
    let mut usual = untraceable.clone();
    let traced = Emitter::new(&traced.vars, &traced.function, Mode::Reverse, Path::Traced)
        .function(true, Some(name));
    let mut traced =
        quote!(__trace::apart(move || { use __trace::{Seen as _, Unseen as _}; #traced }));
    if let Some(inlining) = inlining {
        usual = quote!(__trace::alone(#inlining move || { #usual }));
    }
    if !erase {
        (usual, traced) = (
            quote!(__trace::usual({ #usual })),
            quote!(__trace::traced(#traced)),
        );
    }
    quote! {
        #preamble
        __rt::if_inspect! {{{
            use __rt::trace::hooks as __trace;
            if !__call.depth().is_traced() { #usual } else { #traced }
        }} else {{ #untraceable }}}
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
    let no_views = view::declare_fallback(&program.function);
    let ports = only_read_ports(&program.function, mode);
    quote!(#imports #items #fallbacks #no_views #ports)
}

/// Tells callers which `&mut` parameters have floats that the body never changes.
fn only_read_ports(function: &Function, mode: Mode) -> TokenStream {
    let mut changed = HashSet::new();
    function.body.walk(&mut |stmt| {
        changed.extend(stmt.accesses().1.iter().map(|place| place.root.number()));
    });
    let params = function.params.iter().enumerate();
    let positions: Vec<_> = params
        .filter(|(_, param)| param.written && !changed.contains(&param.var.number()))
        .map(|(position, _)| Literal::usize_unsuffixed(position))
        .collect();
    let names = [
        mode.has_tangents().then(|| quote!(__tangent_ports)),
        mode.has_pullback().then(|| quote!(__ports)),
    ];
    let names = names.iter().flatten().filter(|_| !positions.is_empty());
    let marked = |name| quote!(let #name = { let mut __own = #name; #(__rt::Port::mark_only_read(&mut __own.#positions);)* __own };);
    names.map(marked).collect()
}

fn is_erased(program: &Program, mode: Mode) -> bool {
    program.erase || may_recurse(program, mode)
}

/// Whether the pullback might contain itself, through any number of other functions.
fn may_recurse(program: &Program, mode: Mode) -> bool {
    let mut calls_out = false;
    program.function.body.walk_with_closures(&mut |stmt| {
        calls_out |= matches!(stmt, Stmt::Call(call) if match &call.callee {
            _ if mode == Mode::Reverse && unboxed::suits(program, stmt) => false,
            Callee::Operator(_) => false,
            Callee::Method { name, .. } => !crate::known::is_float_method(name) && name != "len",
            _ => true,
        });
    });
    calls_out
}

struct Emitter<'a> {
    vars: &'a Vars,
    function: &'a Function,
    mode: Mode,
    path: Path,
    reports: trace::Reports,
    saves: Saves,
    /// By the counter of their loop.
    fusions: BTreeMap<VarId, Fusion>,
    single_uses: SingleUses<'a>,
    /// False in the first run of a checkpoint.
    is_saving: bool,
    /// The names of all variables.
    taken: Rc<HashSet<String>>,
}

impl<'a> Emitter<'a> {
    fn new(vars: &'a Vars, function: &'a Function, mode: Mode, path: Path) -> Self {
        let mut emitter = Emitter {
            vars,
            function,
            mode,
            path,
            reports: if path == Path::Traced {
                trace::Reports::of(function)
            } else {
                trace::Reports::default()
            },
            saves: Saves::of(function, vars, mode, path),
            fusions: BTreeMap::new(),
            single_uses: if path == Path::Traced {
                SingleUses::default()
            } else {
                SingleUses::of(function, vars, mode.has_tangents())
            },
            is_saving: mode.has_pullback(),
            taken: Rc::new(vars.all().map(|(_, var)| var.name.to_string()).collect()),
        };
        if mode.has_pullback() && path == Path::Usual {
            emitter.find_fusions(&function.body);
        }
        emitter
    }

    fn without_saves(&self) -> Self {
        Emitter {
            reports: trace::Reports::default(),
            saves: Saves::default(),
            fusions: BTreeMap::new(),
            single_uses: self.single_uses.clone(),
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

    /// `let name =`, unless nothing uses the variable.
    fn assignment(&self, var: VarId) -> Option<TokenStream> {
        let binding = self.binding(var);
        (self.vars[var].uses != Some(0)).then(|| quote!(#binding =))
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
