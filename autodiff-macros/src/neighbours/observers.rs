//! Plain methods that take `&mut self` and only judge their arguments, as a rule for stopping does.

use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use syn::{Expr, Ident, Member, ReturnType};

use super::files::{functions, whole_crate};
use super::scan::{Declaration, Keyword, pieces};
use crate::known::{Fact, StdMacro};
use crate::signature::types;

/// Whether no method of this name gives a float, or keeps one where a derivative could miss it.
pub fn only_judges(name: &Ident) -> bool {
    let found = functions(name);
    let judges = |method: &Rc<Declaration>| {
        let mut kept = Kept::default();
        if !method.body.is_empty() {
            kept.visit_block(&syn::parse_str(&method.body).ok()?);
        }
        (gives_no_floats(method)
            && !kept.is_unclear
            && kept.fields.iter().all(|it| stays_unread(it)))
        .then_some(())
    };
    found.iter().any(|it| it.is_in_impl) && found.iter().all(|it| judges(it).is_some())
}

fn gives_no_floats(function: &Declaration) -> bool {
    let header = function.text.trim_end_matches(['{', ';']);
    syn::parse_str::<syn::ItemFn>(&format!("{header} {{}}")).is_ok_and(|parsed| {
        let lends = |input: &syn::FnArg| matches!(input, syn::FnArg::Typed(it) if types::exclusive_referent(&it.ty).is_some());
        !function.is_annotated
            && !parsed.sig.inputs.iter().any(lends)
            && match &parsed.sig.output {
                ReturnType::Default => true,
                ReturnType::Type(_, ty) => types::is_discrete(ty),
            }
    })
}

/// Whether each function that reads a field of this name is a plain one that gives no float.
fn stays_unread(field: &str) -> bool {
    let reads = |body: &str| {
        pieces(body).windows(2).any(|it| it == [".", field]) || has_pattern_with(body, field)
    };
    let all = whole_crate();
    let mut readers = all
        .all(Keyword::Fn)
        .filter(|it| it.body.contains(field) && reads(&it.body));
    readers.all(|it| gives_no_floats(it))
}

fn has_pattern_with(body: &str, field: &str) -> bool {
    struct Find<'a>(&'a str, bool);
    impl Visit<'_> for Find<'_> {
        fn visit_field_pat(&mut self, pattern: &syn::FieldPat) {
            self.1 |= matches!(&pattern.member, Member::Named(name) if name == self.0);
            visit::visit_field_pat(self, pattern);
        }
    }
    let mut find = Find(field, false);
    syn::parse_str(body)
        .map(|block| find.visit_block(&block))
        .is_err()
        || find.1
}

/// The fields that a body assigns anything but a literal to.
#[derive(Default)]
struct Kept {
    fields: Vec<String>,
    /// Whether it may change anything in another way.
    is_unclear: bool,
}

impl Kept {
    fn assign(&mut self, target: &Expr, value: &Expr) {
        match target {
            _ if matches!(value, Expr::Lit(_)) => {}
            Expr::Field(syn::ExprField {
                member: Member::Named(name),
                ..
            }) => self.fields.push(name.to_string()),
            Expr::Path(_) => {}
            _ => self.is_unclear = true,
        }
    }
}

impl Visit<'_> for Kept {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right),
            Expr::Binary(binary) if crate::lower::is_compound(&binary.op) => {
                self.assign(&binary.left, &binary.right)
            }
            Expr::MethodCall(call) => {
                self.is_unclear |=
                    !Fact::OnlyReads.holds_for(&call.method) || !functions(&call.method).is_empty()
            }
            Expr::Call(call) => {
                self.is_unclear |=
                    !matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some"))
            }
            Expr::Unsafe(_) => self.is_unclear = true,
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let known = call
            .path
            .get_ident()
            .and_then(|name| StdMacro::named(&name.to_string()));
        self.is_unclear |= !known.is_some_and(|it| it.only_checks() || it == StdMacro::Report);
    }
}
