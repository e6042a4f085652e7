//! A hand-written rule, as the bodies of its siblings see it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;

use super::closures;
use super::options::RuleOptions;
use crate::expand::entry::Entry;
use crate::library_path::runtime;

/// What the bodies of a rule's siblings are made from. Each binds `__value` and, as its mode asks,
/// `__pushed` and `__pullback`.
pub struct UserRule<'a> {
    /// The signature of the function that the rule is for.
    pub entry: Entry<'a>,
    pub options: &'a RuleOptions,
    pub name: &'a Ident,
}

impl UserRule<'_> {
    /// The arguments, for one of several calls.
    pub fn arguments(&self) -> TokenStream {
        let names = self.entry.signature.params.iter().map(|param| &param.name);
        quote!(#(::core::clone::Clone::clone(&#names),)*)
    }

    /// The arguments that `through(..)` asks for.
    pub fn closure_derivatives(&self) -> TokenStream {
        let variables = self.options.through.iter().map(closures::derivative_of);
        quote!(#(#variables,)*)
    }

    /// Binds `__plain` to the function that the rule is for, having checked that the signatures agree.
    pub fn plain_function(&self) -> TokenStream {
        let (of, output) = (&self.options.of, &self.entry.signature.output);
        let names = self.entry.signature.params.iter().map(|param| &param.name);
        let rt = runtime();
        let check = match self.entry.signature.closures().is_empty() {
            true => quote!(#rt::confirm::check_rule_callee),
            false => quote!(#rt::entry_points::check_generic_rule_callee),
        };
        quote! {
            let __plain = #of;
            if false {
                let _: #output = __plain(#(#names),*);
                loop {}
            }
            #check(&__plain, &__call);
        }
    }

    /// A pullback that runs `statements` with `__seed`, and each quantity's `target`.
    pub fn pullback(&self, statements: &TokenStream) -> TokenStream {
        let (rt, targets) = (runtime(), self.entry.targets());
        quote!(let __pullback = #rt::Pullback::new(__ports, move |mut __seed, #targets, _: #rt::Call<'_>| { #statements });)
    }

    pub fn target_name(&self) -> String {
        self.options
            .of
            .to_token_stream()
            .to_string()
            .replace(" :: ", "::")
    }
}
