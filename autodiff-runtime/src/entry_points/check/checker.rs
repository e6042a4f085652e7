//! The search for inputs and outputs at which a derivative disagrees with the differences.

use super::differences::{self, Differences, Sample, Verdict};
use super::error::Rounded;
use super::random::Random;
use super::trial::{Order, Run, Survey};
use super::{Task, Trial};
use crate::entry_points::modes;
use crate::protocol::dot;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;
use num_traits::Float;

/// Up to this many inputs are moved one at a time; more are moved in `BLOCKS` random directions.
const SEPARATE_INPUTS: usize = 128;
const BLOCKS: usize = 16;
/// How many blocks may be halved on account of a kink, which could hide a fault.
const KINK_SPLITS: usize = 128;
/// Up to this many outputs are watched one at a time; more are watched in `MIXTURES` random sums.
const SEPARATE_OUTPUTS: usize = 64;
const MIXTURES: usize = 4;
const FINDINGS_SHOWN: usize = 10;

pub struct Checker<'a> {
    run: Run<'a>,
    order: Order<'a>,
    pub inputs: Survey,
    pub outputs: Survey,
    epsilon: f64,
    /// The weighted sums of outputs that are watched.
    watched: Vec<Vec<f64>>,
    /// For each way to them that there is, the gradient of each watched sum.
    gradients: Vec<(&'static str, Vec<Vec<f64>>)>,
    has_forward_mode: bool,
    random: Random,
}

/// A derivative that the differences do not simply confirm.
struct Doubt {
    mode: &'static str,
    watched: usize,
    claim: f64,
    verdict: Verdict,
}

impl<'a> Checker<'a> {
    pub fn new(run: Run<'a>, order: Order<'a>) -> Result<Self, String> {
        let mut survey = Trial::survey(order);
        if !modes::attempt(|| run(&mut survey)) {
            return Err("a rule that it calls lacks a mode that it needs".into());
        }
        if let Some(name) = survey.uncopied {
            return Err(format!(
                "`{name}` cannot be copied, so it cannot be moved: implement `Clone` for its type"
            ));
        }
        let (inputs, outputs) = (survey.inputs, survey.outputs);
        if let Some(at) = inputs.borrowed {
            return Err(format!(
                "`{}` is borrowed or shared inside its argument, so it cannot be moved: check a function that owns it",
                inputs.names[at]
            ));
        }
        if let Some(at) = outputs.values.iter().position(|value| !value.is_finite()) {
            let (name, value) = (&outputs.names[at], outputs.values[at]);
            return Err(format!("`{name}` is {value}, so it has no differences"));
        }

        let (mut random, count) = (Random(0), outputs.values.len());
        let watched = if count <= SEPARATE_OUTPUTS {
            let axis = |row| (0..count).map(|at| f64::from(at == row)).collect();
            (0..count).map(axis).collect()
        } else {
            let mixture = |_| (0..count).map(|_| random.weight()).collect();
            (0..MIXTURES).map(mixture).collect()
        };
        let mut checker = Self {
            run,
            order,
            epsilon: inputs.epsilon.max(outputs.epsilon),
            inputs,
            outputs,
            watched,
            gradients: Vec::new(),
            has_forward_mode: false,
            random,
        };
        match order {
            Order::First => checker.try_modes()?,
            Order::Second { .. } => checker.try_product()?,
        }
        Ok(checker)
    }

    /// Finds out which modes there are, and compares their values with the plain function's.
    fn try_modes(&mut self) -> Result<(), String> {
        let mut reverse = Trial::new(Task::Reverse, self.order, &[], &self.watched);
        let has_reverse_mode = modes::attempt(|| (self.run)(&mut reverse));
        if has_reverse_mode {
            self.gradients.push(("reverse mode", reverse.derivatives));
            self.compare_values("reverse mode", &reverse.outputs.values)?;
            self.try_gradient()?;
        }
        let mut forward = Trial::new(Task::Forward, self.order, &[], &[]);
        self.has_forward_mode = modes::CAN_ATTEMPT && modes::attempt(|| (self.run)(&mut forward));
        if self.has_forward_mode {
            self.compare_values("forward mode", &forward.outputs.values)?;
        } else if !has_reverse_mode {
            return Err("the rules that it calls have no mode in common".into());
        }
        Ok(())
    }

    /// `jacobian` gives no value.
    fn try_gradient(&mut self) -> Result<(), String> {
        let mut trial = Trial::new(Task::Gradient, self.order, &[], &self.watched);
        if !modes::attempt(|| (self.run)(&mut trial)) || !trial.is_done {
            return Ok(());
        }
        if trial.outputs.values.is_empty() {
            self.gradients.push(("`jacobian`", trial.derivatives));
            return Ok(());
        }
        self.gradients.push(("`grad`", trial.derivatives));
        self.compare_values("`grad`", &trial.outputs.values)
    }

    fn try_product(&mut self) -> Result<(), String> {
        let mut trial = Trial::new(Task::Forward, self.order, &[], &[]);
        self.has_forward_mode = modes::attempt(|| (self.run)(&mut trial)) && trial.is_done;
        self.has_forward_mode
            .then_some(())
            .ok_or_else(|| "it has no `hvp`".into())
    }

    fn compare_values(&self, mode: &str, values: &[f64]) -> Result<(), String> {
        let Survey {
            names,
            values: plain,
            ..
        } = &self.outputs;
        if values.len() != plain.len() {
            let (given, expected) = (values.len(), plain.len());
            return Err(format!(
                "{mode} gives {given} floats, the plain function {expected}"
            ));
        }
        // A result that cancels to nearly zero keeps the rounding errors of its terms.
        let terms = self
            .gradients
            .iter()
            .take(1)
            .flat_map(|(_, rows)| rows)
            .flat_map(|row| row.iter().zip(&self.inputs.values));
        let sizes = terms
            .map(|(slope, input)| slope * input)
            .chain(plain.iter().copied());
        let size = sizes
            .filter(|size| size.is_finite())
            .fold(0.0, |size, next| next.abs().max(size));
        let tolerance = Float::sqrt(self.epsilon) * size + self.epsilon;
        let agrees = |at: &usize| (values[*at] - plain[*at]).abs() <= tolerance;
        match (0..plain.len()).find(|at| !agrees(at)) {
            Some(at) => Err(format!(
                "`{}` is {:?} in {mode}, but {:?} in the plain function",
                names[at], values[at], plain[at]
            )),
            None => Ok(()),
        }
    }

    /// Halves each doubtful block of inputs until single entries remain.
    pub fn search(&mut self) -> Vec<String> {
        let count = self.inputs.values.len();
        let width = if count <= SEPARATE_INPUTS {
            1
        } else {
            count.div_ceil(BLOCKS)
        };
        let starts = (0..count).step_by(width).rev();
        let mut blocks: Vec<_> = starts
            .map(|start| start..count.min(start + width))
            .collect();
        let (mut findings, mut kink_splits) = (Vec::new(), 0);
        while let Some(block) = blocks.pop() {
            let doubts = self.examine(block.clone());
            if block.len() == 1 {
                findings.extend(self.describe(block.start, &doubts));
            } else if !doubts.is_empty() {
                let only_kinks = doubts.iter().all(|doubt| doubt.verdict == Verdict::Kink);
                kink_splits += usize::from(only_kinks);
                if !only_kinks || kink_splits <= KINK_SPLITS {
                    let middle = block.start.midpoint(block.end);
                    blocks.extend([middle..block.end, block.start..middle]);
                }
            }
            if findings.len() > FINDINGS_SHOWN {
                findings.truncate(FINDINGS_SHOWN);
                findings.push("and more".into());
                break;
            }
        }
        findings
    }

    /// Steps in proportion to each input keep its sign. They show nothing if it is tiny next to
    /// what it is added to, and then absolute steps have their say.
    fn examine(&mut self, block: Range<usize>) -> Vec<Doubt> {
        let relative = |size: f64| if size.is_normal() { size } else { 1.0 };
        let mut unresolved = vec![true; self.watched.len()];
        let mut doubts = self.examine_along(block.clone(), relative, &mut unresolved);
        let is_tiny = |input: &f64| input.is_normal() && input.abs() < Float::cbrt(self.epsilon);
        if doubts.is_empty()
            && unresolved.contains(&true)
            && self.inputs.values[block.clone()].iter().any(is_tiny)
        {
            doubts = self.examine_along(block, |size| size.max(1.0), &mut unresolved);
        }
        doubts
    }

    /// Moves a block of inputs, each by the `scale` of its size, and judges the unresolved sums.
    fn examine_along(
        &mut self,
        block: Range<usize>,
        scale: fn(f64) -> f64,
        unresolved: &mut [bool],
    ) -> Vec<Doubt> {
        let mut direction = vec![0.0; self.inputs.values.len()];
        for at in block
            .clone()
            .filter(|&at| self.inputs.values[at].is_finite())
        {
            let weight = if block.len() == 1 {
                1.0
            } else {
                self.random.weight()
            };
            direction[at] = weight * scale(self.inputs.values[at].abs());
        }
        // A single entry is reported per unit of its input.
        let unit = if block.len() == 1 {
            direction[block.start]
        } else {
            1.0
        };
        if unit == 0.0 {
            return Vec::new();
        }
        let heading: Vec<f64> = direction.iter().map(|shift| shift / unit).collect();
        let pushed = self.push(&heading);
        let steps = differences::steps(self.epsilon);
        let sides: Vec<_> = steps
            .iter()
            .map(|&step| [-step, step].map(|by| self.moved(&direction, by)))
            .collect();

        let (forward_mode, noise) = match (self.order, &pushed) {
            (Order::Second { value, .. }, Some(product)) => (
                "`hvp`",
                Some(differences::noise_of_product(
                    value,
                    &self.outputs.values,
                    product,
                    unit,
                    self.epsilon,
                )),
            ),
            _ => ("forward mode", None),
        };
        let mut doubts = Vec::new();
        for (watched, weights) in self.watched.iter().enumerate() {
            if !unresolved[watched] {
                continue;
            }
            let sample = |(&step, [before, after]): (&f64, &[Vec<f64>; 2])| Sample {
                step,
                before: dot(weights, before) / unit,
                after: dot(weights, after) / unit,
            };
            let samples: Vec<_> = steps.iter().zip(&sides).map(sample).collect();
            let centre = dot(weights, &self.outputs.values) / unit;
            let differences = Differences::new(&samples, centre, self.epsilon);
            unresolved[watched] = !differences.are_significant();

            let claims =
                (self.gradients.iter()).map(|(mode, rows)| (*mode, dot(&heading, &rows[watched])));
            // A second way to the gradient is mentioned only for a fault of its own.
            let reverse = claims
                .clone()
                .find(|&(_, claim)| differences.judge(claim).is_fault())
                .or_else(|| claims.clone().next());
            let forward = pushed
                .as_ref()
                .map(|tangent| (forward_mode, dot(weights, tangent)));
            for (mode, claim) in reverse.into_iter().chain(forward) {
                let verdict = match differences.judge(claim) {
                    Verdict::Differs { slope }
                        if noise.is_some_and(|noise| (slope - claim).abs() <= noise) =>
                    {
                        Verdict::Agrees
                    }
                    verdict => verdict,
                };
                if verdict != Verdict::Agrees {
                    doubts.push(Doubt {
                        mode,
                        watched,
                        claim,
                        verdict,
                    });
                }
            }
        }
        doubts
    }

    fn push(&mut self, direction: &[f64]) -> Option<Vec<f64>> {
        let mut trial = Trial::new(Task::Forward, self.order, direction, &[]);
        if self.has_forward_mode {
            (self.run)(&mut trial);
        }
        trial.derivatives.pop()
    }

    /// The plain result a step away, or NaNs if it has another shape there.
    fn moved(&mut self, direction: &[f64], step: f64) -> Vec<f64> {
        let shift: Vec<f64> = direction.iter().map(|part| step * part).collect();
        let mut trial = Trial::new(Task::Plain, self.order, &shift, &[]);
        (self.run)(&mut trial);
        match self.outputs.values.len() {
            count if count == trial.outputs.values.len() => trial.outputs.values,
            count => vec![f64::NAN; count],
        }
    }

    /// One line for each watched sum whose derivative by `input` is at fault.
    fn describe(&self, input: usize, doubts: &[Doubt]) -> Vec<String> {
        let describe = |doubts: &[Doubt]| {
            let (mut claims, mut measured) = (String::new(), None);
            for Doubt {
                mode,
                claim,
                verdict,
                ..
            } in doubts
            {
                measured = Some(match *verdict {
                    Verdict::Agrees | Verdict::Kink => continue,
                    Verdict::Differs { slope } => format!("{}", Rounded(slope)),
                    Verdict::OutsideKink { left, right } => {
                        format!("a kink from {} to {}", Rounded(left), Rounded(right))
                    }
                });
                claims += &format!("{mode} gives {}, ", Rounded(*claim));
            }
            let output = match self.outputs.names.len() {
                ..=SEPARATE_OUTPUTS => &self.outputs.names[doubts[0].watched],
                _ => "(a random sum of the result)",
            };
            let input = &self.inputs.names[input];
            Some(format!(
                "d {output} / d {input}: {claims}finite differences give {}",
                measured?
            ))
        };
        doubts
            .chunk_by(|a, b| a.watched == b.watched)
            .filter_map(describe)
            .collect()
    }
}
