//! Aerospace: a launcher put together by a builder, in a module of its own.
use differentiate::prelude::*;

pub const X: &[f64] = &[9.0, 2.5, 0.4, 3.1];

mod vehicle {
    use differentiate::prelude::*;

    #[derive(Differentiable)]
    pub struct Stage {
        pub propellant: f64,
        pub exhaust_speed: f64,
    }

    #[derive(Differentiable)]
    pub struct Rocket {
        payload: f64,
        stages: Vec<Stage>,
        fairing: Option<f64>,
    }

    #[differentiate]
    impl Rocket {
        pub fn carrying(payload: f64) -> Self {
            Self {
                payload,
                stages: vec![],
                fairing: None,
            }
        }

        pub fn stage(mut self, propellant: f64, exhaust_speed: f64) -> Self {
            self.stages.push(Stage {
                propellant,
                exhaust_speed,
            });
            self
        }

        pub fn fairing(self, mass: f64) -> Self {
            Self {
                fairing: Some(mass),
                ..self
            }
        }

        pub fn stages(&self) -> &[Stage] {
            &self.stages
        }

        pub fn launch(mut self) -> f64 {
            let mut speed = 0.0;
            while !self.stages.is_empty() {
                let wet = self.payload
                    + self.fairing.take().unwrap_or(0.0)
                    + self.stages.iter().map(Stage::mass).sum::<f64>();
                let burnt = self.stages.remove(0);
                speed += burnt.exhaust_speed * (wet / (wet - burnt.propellant)).ln();
            }
            speed
        }
    }

    #[differentiate]
    impl Stage {
        pub fn mass(&self) -> f64 {
            self.propellant + 0.12 * self.propellant.powf(0.9)
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let rocket = vehicle::Rocket::carrying(x[2])
        .stage(x[0], x[3])
        .stage(x[1], 4.4)
        .fairing(0.1 * x[2].sqrt());
    let cost = rocket
        .stages()
        .first()
        .map(|stage| stage.mass())
        .unwrap_or_else(|| x[2]);
    rocket.launch() - 0.05 * cost
}
