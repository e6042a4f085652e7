use super::Macros;

/// Defines `m`, and expands `call`. The result has no spaces.
fn expand(rules: &str, call: &str) -> Option<String> {
    let mut macros = Macros::default();
    macros.define("m".to_owned(), Some(rules.parse().unwrap()));
    let items = macros.expand(call.parse().unwrap())?;
    Some(items.to_string().replace(' ', ""))
}

#[test]
fn an_expression_stays_together() {
    let items = expand("($e:expr) => { const A: f64 = 2.0 * $e; }", "m!(1.0 + B);");
    assert_eq!(items.unwrap(), "constA:f64=2.0*(1.0+B);");
}

#[test]
fn repetitions_nest_and_keep_their_separators() {
    let items = expand(
        "($($name:ident: [$($x:literal),*]);+ $(;)?) => { $(const $name: u8 = 0 $(+ $x)*;)+ }",
        "m! { A: [1, 2]; B: []; }",
    );
    assert_eq!(items.unwrap(), "constA:u8=0+1+2;constB:u8=0;");
}

#[test]
fn an_operator_is_one_token() {
    let items = expand("($op:tt) => { fn f(mut a: u8) { a $op 1; } }", "m!(<<=);");
    assert_eq!(items.unwrap(), "fnf(muta:u8){a<<=1;}");
}

#[test]
fn a_fragment_that_is_handed_on_matches_no_literal_token() {
    let rules =
        "(f32) => { struct Seen; }; (@ $t:ty) => { m!($t); }; ($t:ty) => { struct Opaque; };";
    assert_eq!(expand(rules, "m!(f32);").unwrap(), "structSeen;");
    assert_eq!(expand(rules, "m!(@ f32);").unwrap(), "structOpaque;");
}

#[test]
fn a_variable_that_hygiene_would_tell_apart_is_not_expanded() {
    let rules = "($e:expr) => { fn f(x: f64) -> f64 { x * $e } }";
    assert_eq!(expand(rules, "m!(x);"), None);
    assert_eq!(expand(rules, "m!(y);").unwrap(), "fnf(x:f64)->f64{x*y}");
}

#[test]
fn endless_recursion_is_not_expanded() {
    assert_eq!(expand("() => { m!(); }", "m!();"), None);
}
