//! Pharmacokinetics: a schedule of events applied to a two-compartment patient.
use differentiate::prelude::*;

pub const X: &[f64] = &[1.1, 0.25, 2.0, 0.6];

#[derive(Clone, Copy, Differentiable)]
enum Event {
    Oral(f64),
    Bolus(f64),
    Wait { hours: f64 },
    Sample,
}

#[derive(Default, Differentiable)]
struct Patient {
    gut: f64,
    plasma: f64,
    doses: u32,
}

#[differentiate]
fn advance(patient: &mut Patient, (absorption, clearance): (f64, f64), hours: f64) {
    let Patient { gut, plasma, .. } = patient;
    let (fast, slow) = ((-absorption * hours).exp(), (-clearance * hours).exp());
    *plasma = *plasma * slow + *gut * absorption / (absorption - clearance) * (slow - fast);
    *gut *= fast;
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    use Event::*;
    let day = [
        Oral(x[2]),
        Wait { hours: 2.0 },
        Sample,
        Bolus(x[3]),
        Wait { hours: 4.0 * x[3] },
        Sample,
    ];
    let mut patient = Patient::default();
    let mut levels = Vec::new();
    for &event in day.iter().cycle().take(15) {
        if matches!(event, Oral(_) | Bolus(_)) {
            patient.doses += 1;
        }
        match event {
            Oral(amount) | Bolus(amount) if amount <= 0.0 => continue,
            Oral(amount) => patient.gut += amount,
            Bolus(amount) => patient.plasma += amount,
            Wait { hours } => advance(&mut patient, (x[0], x[1]), hours),
            Sample => levels.push(patient.plasma),
        }
    }
    let peak = levels.iter().copied().reduce(f64::max).unwrap_or_default();
    (peak - levels[0]) / f64::from(patient.doses)
}
