//! The pipeline for one function.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use autodiff_facts::COLUMNS;
use syn::{Generics, Ident};

use crate::activity::Nodes;
use crate::assumptions::Assumptions;
use crate::budget::{self, Budget, Effort};
use crate::instance::{self, Instance};
use crate::ir::{Products, Program, Step, any_loop, walk};
use crate::job::{Derivative, Job, Wanted};
use crate::tidy::{self, Branches};
use crate::{emit, evaluate, lanes, net, reverse, source, tangent, work};

pub struct Compiled {
    /// One for each function that is wanted.
    pub bodies: Vec<Body>,
    pub assumptions: Assumptions,
    /// Whether the siblings should use it. Without loops they are as fast by themselves.
    pub has_loops: bool,
}

pub struct Body {
    pub code: String,
    /// The runtime's function that chooses its instruction set, if the target's own is not enough.
    pub dispatcher: Option<&'static str>,
}

pub fn instances(name: &Ident, generics: &Generics) -> Result<Vec<Instance>, String> {
    instance::all(generics, |bounds| {
        let bounds = Vec::from_iter(bounds.iter().copied().map(source::names_of));
        source::with_function(name, |source, function| {
            Ok(source.types_with(&bounds, function.module))
        })
        .ok()?
    })
}

fn evaluated(job: &Job) -> Result<(Program, Assumptions), String> {
    source::with_function(job.name, |source, function| match job.nest {
        Some(code) => evaluate::evaluate(source, source.add_nest(function, code), job),
        None => evaluate::evaluate(source, function, job),
    })
}

pub struct Trial {
    pub has_loops: bool,
    /// Whether its result has a derivative.
    pub is_varied: bool,
}

/// Tries a function that is not generic, or a nest of it. The error says why it cannot be evaluated.
pub fn trial(
    name: &Ident,
    nest: Option<&str>,
    differentiated: &[bool],
    effort: &Effort,
) -> Result<Trial, String> {
    let (mut program, _) = evaluated(&Job {
        name,
        nest,
        differentiated,
        types: &[],
        instance: &Instance::new(),
        wanted: &[],
        effort,
    })?;
    // A type that was guessed may not fit.
    program.verify()?;
    // What is hidden may turn out to be unused.
    if check_privacy(&program).is_err() {
        tidy::normalise(&mut program);
    }
    check_privacy(&program).map(|()| Trial {
        has_loops: work::has_loops(&program),
        is_varied: Nodes::varied(&program).var(program.result),
    })
}

/// The error says why there is no fast path.
pub fn compile(job: &Job, budget: &mut Budget) -> Result<Compiled, String> {
    let (mut program, assumptions) = evaluated(job)?;
    program.run("evaluate", |_| ());
    let in_order = tidy::normalise(&mut program);
    budget::admit(&program)?;
    check_privacy(&program)?;
    if !tidy::threads_share_only_sums(&program) {
        return Err("the items of its parallel sum change an array from outside it".to_owned());
    }

    let has_both_widths = Nodes::active(&program).has_both_widths(&program.tables);
    if has_both_widths && any_loop(&program.body, |own| own.is_parallel) {
        return Err("its parallel sum has derivatives in both `f32` and `f64`".to_owned());
    }

    let (weighted, function) = split(program, job.differentiated.len());
    let [wide, narrow] = [true, false].map(|has_lanes| Stages {
        function: &function,
        weighted: weighted.as_ref(),
        last: job.differentiated.len(),
        has_lanes,
        widened: OnceCell::new(),
        gradient: OnceCell::new(),
    });
    let body = |wanted: &Wanted| {
        if wanted.derivative == Derivative::Check {
            return Ok(check(job, &in_order, &function));
        }
        let mut program = wide.derivative(wanted);
        // Lanes are most of the cost of a build, and not all of the gain.
        if budget::admit(&program).is_err() {
            program = narrow.derivative(wanted);
        }
        budget.spend(&program)?;
        Ok(finish(program, wanted))
    };
    Ok(Compiled {
        bodies: job.wanted.iter().map(body).collect::<Result<_, String>>()?,
        assumptions,
        has_loops: work::has_loops(&function) && !has_both_widths,
    })
}

fn check(job: &Job, in_order: &Program, normalised: &Program) -> Body {
    let last = job.differentiated.len();
    let code = if job.nest.is_some() {
        net::NONE.to_owned()
    } else if check_privacy(in_order).is_ok() {
        net::body(split(in_order.clone(), last).1, last)
    } else {
        net::body(normalised.clone(), last)
    };
    let dispatcher = None;
    Body { code, dispatcher }
}

fn check_privacy(program: &Program) -> Result<(), String> {
    let mut reasons = BTreeSet::new();
    walk(&program.body, &mut |stmt| {
        let path = stmt
            .reads()
            .and_then(|memory| program.tables[memory].path());
        reasons.extend(
            path.iter()
                .flat_map(|path| path.all_steps())
                .find_map(|step| match step {
                    Step::Hidden(reason) => Some(reason.clone()),
                    _ => None,
                }),
        );
    });
    if reasons.is_empty() {
        Ok(())
    } else {
        Err(Vec::from_iter(reasons).join("\n"))
    }
}

/// Keeps the programs that several derivatives start from.
struct Stages<'p> {
    function: &'p Program,
    weighted: Option<&'p Program>,
    /// The position after the parameters', which belongs to the result.
    last: usize,
    has_lanes: bool,
    widened: OnceCell<Program>,
    gradient: OnceCell<Program>,
}

impl Stages<'_> {
    fn derivative(&self, wanted: &Wanted) -> Program {
        match wanted.derivative {
            Derivative::Gradient => self.gradient().clone(),
            Derivative::Product => pushed_forward(self.gradient().clone(), wanted),
            Derivative::Both => {
                let mut program = self.gradient().clone();
                program.run("both", |program| {
                    tangent::push_beside_gradient(program, self.last + 1)
                });
                delivering(program, wanted)
            }
            Derivative::Tangent => {
                let mut program = quick(self.widened());
                if wanted
                    .parameters
                    .contains(&format!("__gradient{}", self.last))
                {
                    tangent::add_result_to_buffer(&mut program, self.last);
                }
                pushed_forward(program, wanted)
            }
            Derivative::Columns => pushed_forward(quick(self.function), wanted),
            Derivative::Check => unreachable!("it starts from no stage"),
            Derivative::Work => {
                let mut program = self.function.clone();
                program.run("work", |program| work::count_instead(program, self.last));
                tidy::clean(&mut program, Branches::Keep);
                program
            }
        }
    }

    fn widened(&self) -> &Program {
        self.widened.get_or_init(|| self.widen(self.function))
    }

    fn widen(&self, program: &Program) -> Program {
        let mut program = program.clone();
        if self.has_lanes {
            program.run("lanes", lanes::vectorise);
            tidy::clean(&mut program, Branches::Keep);
        }
        program
    }

    fn gradient(&self) -> &Program {
        self.gradient.get_or_init(|| {
            let mut program = match self.weighted {
                Some(weighted) => self.widen(weighted),
                None => self.widened().clone(),
            };
            program.products = reverse::products_for(self.weighted.unwrap_or(self.function));
            program.run("reverse", reverse::add_backward_sweep);
            tidy::clean(&mut program, Branches::Keep);
            program.run("scatter", |program| {
                reverse::merge_scatters(&mut program.tables, &mut program.body)
            });
            tidy::clean(&mut program, Branches::Keep);
            program
        })
    }
}

/// A result that is a sequence is evaluated both as a weighted sum and as an output. Returns a program
/// with only the first, if there is one, and the function without it.
fn split(mut function: Program, last: usize) -> (Option<Program>, Program) {
    if !function
        .outputs
        .iter()
        .any(|output| output.position == last)
    {
        return (None, function);
    }
    let mut weighted = function.clone();
    weighted.outputs.clear();
    tidy::clean(&mut weighted, Branches::Keep);
    function.result = function.tables.zero(function.tables[function.result].ty);
    function.run("outputs", tidy::without_copies);
    tidy::clean(&mut function, Branches::Keep);
    (Some(weighted), function)
}

/// Looking through the tangents of a result costs no more than writing them.
fn quick(function: &Program) -> Program {
    Program {
        products: Products::Quick,
        ..function.clone()
    }
}

fn pushed_forward(mut program: Program, wanted: &Wanted) -> Program {
    match wanted.derivative {
        Derivative::Columns => program.run("columns", |program| {
            tangent::push_in_lanes(program, COLUMNS)
        }),
        _ => program.run("tangent", tangent::push_forward),
    }
    delivering(program, wanted)
}

fn delivering(mut program: Program, wanted: &Wanted) -> Program {
    program
        .outputs
        .retain(|output| wanted.parameters.contains(&output.name()));
    tidy::clean(&mut program, Branches::Keep);
    program
}

fn finish(program: Program, wanted: &Wanted) -> Body {
    program.assert_valid("the last pass");
    let has_loops = any_loop(&program.body, |_| true);
    let is_dispatched = match wanted.derivative {
        Derivative::Columns => true,
        Derivative::Work => false,
        _ => has_loops,
    };
    Body {
        code: emit::body(&program, has_loops),
        dispatcher: is_dispatched.then(|| match budget::repays_widest_registers(&program) {
            true => "dispatch",
            false => "dispatch_narrow",
        }),
    }
}
