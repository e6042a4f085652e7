//! The pipeline for one function.

use syn::{Item, ItemFn};

use crate::ir::{Program, Stmt, walk};
use crate::source::{self, Module};
use crate::tidy::{self, Branches};
use crate::{emit, evaluate, lanes, reverse, tangent};

pub struct Body {
    pub code: String,
    pub has_loops: bool,
}

/// The gradient, then the Hessian-vector product if `second_order`; or else why there is no fast path.
///
/// `file` is the text that `function` was read from.
pub fn compile(
    function: &ItemFn,
    file: &str,
    differentiated: &[bool],
    second_order: bool,
) -> Result<Vec<Body>, String> {
    let module = Module::around(function, file)
        .ok_or("it is not written out at the top level of a module, or has `#[cfg]` inside")?;
    let Some(Item::Fn(function)) = &source::desugar(Item::Fn(function.clone())) else {
        return Err("it has an attribute that may change it".to_owned());
    };
    let mut program = evaluate::evaluate(&module, function, differentiated)?;
    tidy::normalise(&mut program);

    if std::env::var("PRIMAL").is_ok() {
        println!(
            "{}",
            emit::body(&program).replace("__", "").replace("usize", "")
        );
    } // DBG
    lanes::vectorise(&mut program);
    tidy::clean(&mut program, Branches::Keep);

    reverse::add_backward_sweep(&mut program);
    tidy::clean(&mut program, Branches::Keep);
    reverse::merge_scatters(&mut program.tables, &mut program.body);
    let mut bodies = vec![finish(&mut program)];

    if second_order {
        tangent::push_forward(&mut program);
        bodies.push(finish(&mut program));
    }
    Ok(bodies)
}

fn finish(program: &mut Program) -> Body {
    tidy::clean(program, Branches::Keep);
    let mut has_loops = false;
    walk(&program.body, &mut |stmt| {
        has_loops |= matches!(stmt, Stmt::Loop(_))
    });
    Body {
        code: emit::body(program),
        has_loops,
    }
}

#[cfg(test)]
mod scratch {
    #[test]
    fn survey() {
        let files = std::env::var("FILES").unwrap();
        let (mut ok, mut all) = (0, 0);
        for path in files.split_whitespace() {
            let text = std::fs::read_to_string(path).unwrap();
            let parsed = syn::parse_file(&text).unwrap();
            let want = std::env::var("FN").ok();
            let Some(f) = parsed.items.iter().rev().find_map(|i| match i {
                syn::Item::Fn(f)
                    if crate::source::has_attribute(&f.attrs, "differentiate", "")
                        && want.as_ref().is_none_or(|w| f.sig.ident == w)
                        && (want.is_some() || matches!(f.vis, syn::Visibility::Public(_))) =>
                {
                    Some(f)
                }
                _ => None,
            }) else {
                continue;
            };
            let attr = f
                .attrs
                .iter()
                .map(|a| quote::quote!(#a).to_string())
                .find(|a| a.contains("[differentiate"))
                .unwrap();
            let wrt = attr.split("wrt").nth(1).map(|w| {
                w.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .map(String::from)
                    .collect::<Vec<_>>()
            });
            let flags: Vec<bool> = f
                .sig
                .inputs
                .iter()
                .map(|i| {
                    let syn::FnArg::Typed(t) = i else { panic!() };
                    let p = &t.pat;
                    wrt.as_ref()
                        .is_none_or(|w| w.contains(&quote::quote!(#p).to_string()))
                })
                .collect();
            let start = std::time::Instant::now();
            let name = path.rsplit('/').take(2).collect::<Vec<_>>().join("<");
            all += 1;
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                super::compile(f, &text, &flags, true)
            })) {
                Ok(Ok(b)) => {
                    ok += 1;
                    if std::env::var("SHOW").is_ok() {
                        println!("{}", b[0].code.replace("__", "").replace("usize", ""));
                    }
                    if std::env::var("V").is_ok() {
                        println!(
                            "ok {name} {} lines {:?}",
                            b[0].code.lines().count(),
                            start.elapsed()
                        )
                    }
                }
                Ok(Err(e)) => println!("no {name}: {e}"),
                Err(_) => println!("PANIC {name}"),
            }
        }
        println!("{ok} of {all}");
    }
}
