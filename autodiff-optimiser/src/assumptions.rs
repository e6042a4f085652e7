//! What the evaluator took on trust from the source, as code that has rustc confirm it.
//!
//! Where rustc can give its answer as a constant, a wrong assumption leaves the function to the general
//! path. Otherwise it is a compile error, which only another crate's traits, globs or macros can cause:
//! for those of the user's own crate, the survey has declined before.

use std::collections::BTreeSet;

use crate::among;

#[derive(Default)]
pub struct Assumptions {
    /// Constant expressions, each with what to say if it is false.
    pub conditions: BTreeSet<(String, String)>,
    /// Statements that compile only if an assumption holds. They never run.
    pub checks: BTreeSet<String>,
}

impl Assumptions {
    /// An import is ambiguous if a glob has its name, and a scope further out has something else by it.
    pub fn name_is_from(&mut self, module: &str, name: &str) {
        self.checks
            .insert(format!("{{ use {module}::*; use {name} as _; }}"));
    }

    pub fn names_a_crate(&mut self, name: &str) {
        self.checks.insert(format!("{{ use {name} as _; }}"));
    }

    pub fn macro_is_of_std(&mut self, name: &str) {
        let arguments = match name {
            "vec" => "()",
            "assert" | "debug_assert" => "true",
            _ => "(), ()",
        };
        self.checks
            .insert(format!("{{ use __f::prelude::*; {name}!({arguments}); }}"));
    }

    pub fn pattern_binds(&mut self, name: &str) {
        self.checks.insert(format!("let {name} = ();"));
    }

    /// No trait in scope has a method `name` whose receiver is one of `borrows` followed by the type `owner`.
    /// It would be ambiguous with the decoy.
    pub fn has_no_rival(
        &mut self,
        owner: &str,
        generics: &syn::Generics,
        borrows: &[String],
        name: &str,
    ) {
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let [parameters, arguments, bounds] =
            [&parameters as &dyn quote::ToTokens, &arguments, &bounds]
                .map(|part| crate::source::untagged(part.to_token_stream()));
        self.checks.extend(borrows.iter().map(|borrow| {
            format!(
                "{{ trait __Decoy: ::core::marker::Sized {{ fn {name}(self) {{}} }} impl<T> __Decoy for T {{}}
                fn __call {parameters}(__own: {borrow}{owner}{arguments}) {bounds} {{ __own.{name}() }} }}"
            )
        }));
    }

    /// A trait's method on a reference to a number would come before the number's own, and before the decoy.
    pub fn reaches_number(&mut self, borrow: &str, types: &[&str], name: &str) {
        let (number, others) = (types[0], &types[1..]);
        let parameters: String = others.iter().map(|ty| format!("_: {ty},")).collect();
        let zeros: String = others.iter().map(|ty| format!("0{ty},")).collect();
        let condition = format!(
            "{{ trait __Decoy {{ fn {name}(&mut self, {parameters}) -> __f::Decoyed {{ loop {{}} }} }}
            impl __Decoy for {borrow}{number} {{}}
            __f::is_decoyed(&|| ({borrow}0{number}).{name}({zeros})) }}"
        );
        let reason = format!("a trait has a method `{name}` of `{borrow}{number}`");
        self.conditions.insert((condition, reason));
    }

    /// A trait may give `Vec` a method that wins over the slice's.
    pub fn reaches_slice(&mut self, name: &str) {
        const GUARDED: &str = "iter iter_mut get get_mut first first_mut last last_mut windows chunks chunks_exact to_vec \
            swap reverse fill split_at split_at_mut concat rotate_left rotate_right";
        let check = |float| {
            format!(
                "{{ use __rt::Decoy as _; __rt::is_decoy(__rt::Vec::<{float}>::new().{name}()); }}"
            )
        };
        self.checks.extend(
            ["f32", "f64"]
                .map(check)
                .into_iter()
                .filter(|_| among(name, GUARDED)),
        );
    }
}
