//! A whole function or closure: what surrounds its forward sweep, and its pullback.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::Ident;

use super::{Emitter, Side, Within, callee};
use crate::analyse::{Path, Slot};
use crate::ir::Stmt;
use crate::mode::Mode;

impl Emitter<'_> {
    /// `name` is for a trace, and a closure has none.
    pub(super) fn function(&self, erase: bool, name: Option<&Ident>) -> TokenStream {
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
    pub(super) fn accelerated(&self, body: TokenStream) -> TokenStream {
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

    pub(super) fn pullback(&self) -> TokenStream {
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
    pub(super) fn closure(&self) -> TokenStream {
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
}
