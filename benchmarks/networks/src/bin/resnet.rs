//! ResNet-18's forward and backward step beside PyTorch: first that they agree, then their times.

#[path = "../../../../examples/fine_tune/resnet.rs"]
mod resnet;

use cpu_time::ProcessTime;
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::{Tensor, nn, parameters};
use resnet::{ResNet, loss};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::{env, error::Error, path::Path, thread, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const TIMED: [usize; 4] = [8, 3, 224, 224];
/// Small, so that rounding is unlikely to move a value across a kink of ReLU.
const COMPARED: [usize; 4] = [8, 3, 48, 48];
const CLASSES: usize = 1000;
const ROUNDS: usize = 10;

fn main() -> Result<()> {
    let weights = env::args()
        .nth(1)
        .ok_or("pass the weights of timm/resnet18.a1_in1k")?;
    let (folder, rng) = (tempfile::tempdir()?, &mut SmallRng::seed_from_u64(0));
    let [timed, images]: [Tensor; 2] = [TIMED, COMPARED].map(|shape| nn::normal(&shape, 1.0, rng));
    let labels: Vec<usize> = (0..TIMED[0]).map(|index| 97 * index % CLASSES).collect();
    let label_floats: Vec<f64> = labels.iter().map(|&label| label as f64).collect();
    parameters::save(
        &(&images, label_floats, &timed),
        folder.path().join("batch"),
    )?;

    // The logits in evaluation mode, the gradient in training mode, and the model after that.
    macro_rules! save_outcome {
        ($model:expr, $images:expr, $name:literal) => {
            let (mut model, path) = ($model, folder.path().join($name));
            let logits = model.forward($images, false);
            let gradient = loss::grad(&mut model, $images, &labels);
            parameters::save(&(logits, gradient, model), path)?;
        };
    }
    let mut model = ResNet::<f32>::new(CLASSES, rng);
    parameters::load(&mut model, &weights)?;
    save_outcome!(model.clone(), &images, "float32");
    let mut wide = ResNet::<f64>::new(CLASSES, rng);
    parameters::load(&mut wide, &weights)?;
    let wide_images = Tensor::new(&COMPARED, &parameters::flatten(&images));
    save_outcome!(wide, &wide_images, "float64");

    let mut python = Command::new(env::var("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/resnet.py"))
        .args([Path::new(&weights), folder.path()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut questions = python.stdin.take().ok_or("no pipe")?;
    let mut answers = BufReader::new(python.stdout.take().ok_or("no pipe")?).lines();
    let mut answer = || -> Result<String> { Ok(answers.next().ok_or("PyTorch stopped")??) };
    answer()?;

    println!("| Threads | PyTorch, ms | Here, ms | Ratio |\n|--:|--:|--:|--:|");
    for threads in [1, thread::available_parallelism()?.get()] {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?;
        let (mut theirs, mut ours) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            writeln!(questions, "{threads}")?;
            theirs = theirs.min(answer()?.parse()?);
            let (clock, processor) = (Instant::now(), ProcessTime::now());
            pool.install(|| drop(loss::grad(&mut model, &timed, &labels)));
            // Processor time is the steadier, but says nothing of several threads.
            let time = if threads == 1 {
                processor.elapsed()
            } else {
                clock.elapsed()
            };
            ours = ours.min(time.as_secs_f64());
        }
        println!(
            "| {threads} | {:.0} | {:.0} | {:.2} |",
            1e3 * theirs,
            1e3 * ours,
            ours / theirs
        );
    }
    drop(questions);
    python.wait()?;
    Ok(())
}
