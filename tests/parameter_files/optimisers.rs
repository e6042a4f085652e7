//! An optimiser's state.

use crate::files::{self, empty_folder, stored};
use crate::training::{Model, loss};
use differentiate::optim::{AdamW, Method, Optimizer, Sgd};
use differentiate::parameters::{load, save};

fn assert_resumes_exactly(name: &str, method: impl Method + Copy) {
    let folder = empty_folder(name);
    let train = |model: &mut Model<f32>, optimizer: &mut Optimizer<_>| {
        for _ in 0..5 {
            optimizer.step(model, &loss::grad(model));
            optimizer.set_rate(0.9 * optimizer.rate());
        }
    };
    let mut model = Model::initial();
    let mut optimizer = Optimizer::new(&model, method);
    train(&mut model, &mut optimizer);
    optimizer.freeze("layers.1");
    train(&mut model, &mut optimizer);
    save(&model, folder.join("model")).unwrap();
    optimizer.save(folder.join("optimizer")).unwrap();

    let mut resumed = Model::zeros();
    let mut resumed_optimizer = Optimizer::new(&resumed, method);
    load(&mut resumed, folder.join("model")).unwrap();
    resumed_optimizer.load(folder.join("optimizer")).unwrap();
    resumed_optimizer.load(folder.join("model")).unwrap_err();
    for (model, optimizer) in [
        (&mut model, &mut optimizer),
        (&mut resumed, &mut resumed_optimizer),
    ] {
        optimizer.unfreeze("layers.1.weight");
        train(model, optimizer);
    }
    assert_eq!(resumed, model);
}

#[test]
fn training_resumes_exactly() {
    assert_resumes_exactly("sgd", Sgd::new(0.02).momentum(0.9));
    assert_resumes_exactly("adamw", AdamW::new(0.05));
}

#[test]
fn an_optimiser_refuses_values_out_of_range() {
    let path = empty_folder("ranges").join("optimizer");
    let mut optimizer = Optimizer::new(&(1.0,), AdamW::new(0.5));
    optimizer.save(&path).unwrap();
    let tensors = files::read(&path).0;
    optimizer.set_rate(0.25);
    for (name, value) in [
        ("rate", f64::NAN),
        ("rate", -0.1),
        ("step/0", -1.0),
        ("step/0", 0.5),
        ("step/0", 1e300),
        ("frozen/0", 2.0),
        ("exp_avg_sq/0", -1.0),
    ] {
        let mut tensors = tensors.clone();
        tensors.insert(name.into(), stored("F64", &[], [value.to_le_bytes()]));
        files::write(&path, tensors, None);
        let message = optimizer.load(&path).unwrap_err().to_string();
        assert!(message.contains(&format!("`{name}` must be")), "{message}");
        assert_eq!(optimizer.rate(), 0.25);
    }
}
