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
