//! From the IR to Rust. `forward` writes the sweep that runs the user's code, with tangents or saves
//! as the mode asks; `backward` writes its transpose, which becomes the pullback.

mod backward;
mod call;
mod callee;
mod checkpoint;
mod declarations;
mod fallback;
mod forward;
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

use crate::analyse::{Fusion, Path, Saves, SingleUses, Slot};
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

    /// `name` is for a trace, and a closure has none.
    fn function(&self, erase: bool, name: Option<&Ident>) -> TokenStream {
        let (enter, leave) = self.report_frame(name).unzip();
        let tangents = self.receive_tangents();
        let (on_entry, storage) = (self.mode.has_pullback())
            .then(|| (self.saves_on_entry(), self.storage()))
            .unzip();
        let steps = self.steps(&self.function.body, Within::default());
        let sweep = self.after_declarations(quote!(#storage), &steps);
        let mut results = vec![self.plain_name(self.function.result)];
        if self.mode.has_tangents() {
            results.push(self.shadow_name(Side::Tangent, self.function.result));
        }
        let pullback = self.mode.has_pullback().then(|| self.pullback());
        let erase = erase.then(|| quote!(__rt::Pullback::erased));
        let body = match pullback {
            Some(pullback) if self.path == Path::Listed => quote! {
                __heading!("Forward sweep"); #on_entry #sweep
                __heading!("Backward sweep"); let __pullback = #pullback;
                (#(#results,)* #erase(__pullback))
            },
            pullback => {
                let pullback = pullback.map(|pullback| quote!(#erase(#pullback)));
                self.accelerated(
                    quote!(#enter #tangents #on_entry #sweep #leave (#(#results,)* #pullback)),
                )
            }
        };
        let has_calls = self.function.body.any(|stmt| matches!(stmt, Stmt::Call(_)));
        let depth = (has_calls || self.function.reports_floats || !self.fusions.is_empty())
            .then(|| quote!(let __depth = __rt::Call::depth(&__call);));
        quote!(#depth #body)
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
            let lent_shadows = names.zip(positions).map(|(name, position)| {
                quote! {
                    let mut #name = __rt::LentShadow::new(__tangents.#position, &__tangent_ports.#position);
                    let #name = #name.get();
                }
            });
            return Some(lent_shadows.collect());
        };
        let (captures, type_token) = (
            self.shadow_name(Side::Tangent, environment),
            self.type_token(Side::Tangent, environment),
        );
        Some(
            quote!(let (#(#names,)*) = __tangents; let #captures = __rt::captures(#type_token, &mut __call);),
        )
    }

    /// Declares, empty, what the forward sweep leaves for the backward one.
    fn storage(&self) -> TokenStream {
        let mut storage = TokenStream::new();
        self.function.body.walk(&mut |stmt| {
            if self.path == Path::Listed {
                return;
            }
            if let Some(var) = stmt
                .declares()
                .filter(|&var| self.number_type(Side::Adjoint, var).is_none())
            {
                let type_token = self.type_token(Side::Adjoint, var);
                storage.extend(quote!(let #type_token = __rt::TypeToken::new();));
            }
            if let Stmt::Call(call) = stmt {
                storage.extend(self.declare_inertness(call));
            }
        });
        storage.extend(self.buffers(&self.function.body));
        storage.extend(self.outer_slots());
        for (&counter, fusion) in &self.fusions {
            storage.extend(self.declare_fusion(counter, fusion));
        }
        storage
    }

    /// The rest of that, which starts from the parameters.
    fn saves_on_entry(&self) -> TokenStream {
        let mut code = self.keepers();
        for &slot in &self.saves.on_entry {
            if let Slot::Index(var) | Slot::Number(var) = slot {
                code.extend(self.save_variable(var));
            }
        }
        code
    }

    fn pullback(&self) -> TokenStream {
        let function = self.function;
        let seed = self.shadow_name(Side::Adjoint, function.result);
        let mut used = std::collections::BTreeSet::from([function.result]);
        function
            .body
            .walk(&mut |stmt| used.extend(stmt.places().iter().map(|place| place.root)));
        let target = |param: &crate::ir::Param| {
            if used.contains(&param.var) {
                self.shadow_name(Side::Adjoint, param.var)
            } else {
                quote!(_)
            }
        };
        let targets = function.params.iter().map(target);
        let (cursors, sweep) = (self.cursors(&function.body), self.backward(&function.body));
        let sweep = self.accelerated(quote!(#cursors #sweep));
        let type_token = self.type_token(Side::Adjoint, function.result);
        let annotation = self.number_type(Side::Adjoint, function.result).into_iter();
        let is_number = annotation.len() > 0;
        let seed_type = (!is_number && self.path != Path::Listed)
            .then(|| quote!(__rt::pin(#type_token, &#seed);));
        let is_borrowed = |stmt: &Stmt| match stmt {
            Stmt::Flow(flow) => flow.to.root == function.result && !(is_number && flow.fills),
            _ => false,
        };
        let mutability =
            (self.path != Path::Listed || function.body.any(is_borrowed)).then(|| quote!(mut));
        let (call, captures) = match function.environment {
            None if self.path == Path::Listed => (quote!(_), None),
            None => (quote!(__call: __rt::Call<'_>), None),
            Some(environment) => {
                let (name, type_token) = (
                    self.shadow_name(Side::Adjoint, environment),
                    self.type_token(Side::Adjoint, environment),
                );
                let captures = if self.path == Path::Listed {
                    quote!(__call.env())
                } else {
                    quote!(__rt::captures(#type_token, &mut __call))
                };
                (quote!(mut __call), Some(quote!(let #name = #captures;)))
            }
        };
        quote! {
            __rt::Pullback::new(__ports, move |#mutability #seed #(: #annotation)*, (#(#targets,)*), #call| {
                #seed_type #captures #sweep
            })
        }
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
        // A callee's pullback names its closures and second-order lenders, whose borrows end with this one.
        let passes_closure =
            |stmt: &Stmt| matches!(stmt, Stmt::Call(call) if callee::has_closure(call));
        let erase = self.mode == Mode::Second || self.function.body.any(passes_closure);
        let body = self.function(erase, None);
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
