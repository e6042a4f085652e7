//! What the evaluator took on trust from the source, as code that has rustc confirm it.
//!
//! Where rustc can give its answer as a constant, a wrong assumption leaves the function to the general
//! path. Otherwise it is a compile error, which only another crate's traits, globs or macros can cause:
//! for those of the user's own crate, the evaluator has declined before.

use std::collections::BTreeSet;

use autodiff_facts::methods::Fact;

use crate::source::BUILD;

#[derive(Default)]
pub struct Assumptions {
    /// Constant expressions, each with what to say if it is false.
    pub conditions: BTreeSet<(String, String)>,
    /// Statements that compile only if an assumption holds. They never run.
    pub checks: BTreeSet<String>,
    /// Associated constants that the generated code reads.
    pub tables: BTreeSet<String>,
    /// Statements that open the generated code, and return `None` unless it may run yet.
    pub gates: BTreeSet<String>,
}

/// Where rustc is asked. The macro can write only into the function's own module, so the scope of
/// any other is rebuilt there.
#[derive(Clone)]
pub struct Venue {
    pub is_rebuilt: bool,
    /// `use` declarations.
    pub imports: String,
}

impl Venue {
    /// Has only std's prelude.
    pub const BARE: Venue = Venue {
        is_rebuilt: true,
        imports: String::new(),
    };

    /// For a path that begins in the function's module.
    pub fn path(&self, path: &str) -> String {
        match path.split_once("::") {
            Some(("self", rest)) if self.is_rebuilt => format!("super::{rest}"),
            Some(("super", _)) if self.is_rebuilt => format!("super::{path}"),
            _ => path.to_owned(),
        }
    }

    fn check(&self, code: &str) -> String {
        self.around(code, &format!("fn __check() {{ {code} }}"), "")
    }

    fn condition(&self, code: &str) -> String {
        self.around(
            code,
            &format!("pub const HOLDS: bool = {code};"),
            "__venue::HOLDS",
        )
    }

    fn around(&self, code: &str, item: &str, result: &str) -> String {
        let (library, imports) = (&BUILD.library, &self.imports);
        if self.is_rebuilt {
            format!(
                "{{ mod __venue {{ use ::{library}::__private::{{self as __rt, fast as __f}}; {imports} {item} }} {result} }}"
            )
        } else {
            format!("{{ {imports} {code} }}")
        }
    }
}

impl Assumptions {
    /// The function lies where its file was found.
    pub fn module_path_is(&mut self, path: &str) {
        let condition = format!("__f::is_in_module(::core::module_path!(), {path:?})");
        self.conditions.insert((
            condition,
            "its file is a module in several places".to_owned(),
        ));
    }

    /// An import is ambiguous if a glob has its name, and a scope further out has something else by it.
    pub fn name_is_of_prelude(&mut self, venue: &Venue, name: &str) {
        self.checks
            .insert(venue.check(&format!("{{ use __f::prelude::*; use {name} as _; }}")));
    }

    pub fn names_a_crate(&mut self, venue: &Venue, name: &str) {
        self.checks
            .insert(venue.check(&format!("{{ use {name} as _; }}")));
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

    /// A `#[macro_use] extern crate` may bring another.
    pub fn derive_is_of_std(&mut self, name: &str) {
        let code = format!("{{ use ::core::prelude::v1::*; use {name} as _; }}");
        self.checks.insert(Venue::BARE.check(&code));
    }

    pub fn pattern_binds(&mut self, venue: &Venue, name: &str) {
        self.checks
            .insert(venue.check(&format!("let {name} = ();")));
    }

    /// No trait in scope has a method `name` whose receiver is one of `borrows` followed by the type `owner`.
    /// It would be ambiguous with the decoy.
    pub fn has_no_rival(
        &mut self,
        venue: &Venue,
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
            venue.check(&format!(
                "{{ trait __Decoy: ::core::marker::Sized {{ fn {name}(self) {{}} }} impl<T> __Decoy for T {{}}
                fn __call {parameters}(__own: {borrow}{owner}{arguments}) {bounds} {{ __own.{name}() }} }}"
            ))
        }));
    }

    /// The type's own item would come before a trait's, and before the decoy.
    pub fn has_no_inherent(&mut self, ty: &str, name: &str) {
        let condition = format!(
            "{{ trait __Decoy {{ const {name}: __f::Decoyed = __f::DECOYED; }} impl __Decoy for {ty} {{}}
            __f::is_decoyed(&|| <{ty}>::{name}) }}"
        );
        let reason = format!("`{name}` is both a trait's and a type's own");
        self.conditions
            .insert((Venue::BARE.condition(&condition), reason));
    }

    /// No trait of `imports` gives `value` a method `name`. It would come before the decoy on `last`.
    pub fn has_no_foreign_method(
        &mut self,
        imports: String,
        (value, last): (&str, &str),
        name: &str,
        arguments: usize,
    ) {
        let (parameters, given) = ("_: (),".repeat(arguments), "loop {},".repeat(arguments));
        let condition = format!(
            "{{ trait __Decoy {{ fn {name}(&mut self, {parameters}) -> __f::Decoyed {{ loop {{}} }} }}
            impl __Decoy for {last} {{}}
            __f::is_decoyed(&|| {value}.{name}({given})) }}"
        );
        let venue = Venue {
            is_rebuilt: true,
            imports,
        };
        let reason = format!("`{name}` is also a method of another crate's trait");
        self.conditions
            .insert((venue.condition(&condition), reason));
    }

    /// A trait's method on a reference to a number would come before the number's own, and before the decoy.
    pub fn reaches_number(&mut self, venue: &Venue, borrow: &str, types: &[&str], name: &str) {
        let (number, others) = (types[0], &types[1..]);
        let parameters: String = others.iter().map(|ty| format!("_: {ty},")).collect();
        let zeros: String = others.iter().map(|ty| format!("0{ty},")).collect();
        let condition = format!(
            "{{ trait __Decoy {{ fn {name}(&mut self, {parameters}) -> __f::Decoyed {{ loop {{}} }} }}
            impl __Decoy for {borrow}{number} {{}}
            __f::is_decoyed(&|| ({borrow}0{number}).{name}({zeros})) }}"
        );
        let reason = format!("a trait has a method `{name}` of `{borrow}{number}`");
        self.conditions
            .insert((venue.condition(&condition), reason));
    }

    /// A trait may give `Vec` a method that wins over the slice's.
    pub fn reaches_slice(&mut self, venue: &Venue, name: &str) {
        let check = |float| {
            venue.check(&format!(
                "{{ use __rt::Decoy as _; __rt::is_decoy(__rt::Vec::<{float}>::new().{name}()); }}"
            ))
        };
        self.checks.extend(
            ["f32", "f64"]
                .map(check)
                .into_iter()
                .filter(|_| Fact::HasDecoy.holds_for(name)),
        );
    }
}
