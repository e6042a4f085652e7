//! ResNet-18, with the field names of timm and torchvision.

use differentiate::nn::rand::Rng;
use differentiate::nn::{BatchNorm, ConvOptions, Convolution, Linear, cross_entropy};
use differentiate::{Real, prelude::*};

#[derive(Clone, Differentiable)]
pub struct ResNet<F: Real = f32> {
    conv1: Convolution<F>,
    bn1: BatchNorm<F>,
    layer1: Stage<F>,
    layer2: Stage<F>,
    layer3: Stage<F>,
    layer4: Stage<F>,
    fc: Linear<F>,
}

#[derive(Clone, Differentiable)]
struct Stage<F: Real>(Block<F>, Block<F>);

#[derive(Clone, Differentiable)]
struct Block<F: Real> {
    conv1: Convolution<F>,
    bn1: BatchNorm<F>,
    conv2: Convolution<F>,
    bn2: BatchNorm<F>,
    /// Gives the shortcut the shape of the result.
    downsample: Option<(Convolution<F>, BatchNorm<F>)>,
}

fn convolution<F: Real>(
    inputs: usize,
    outputs: usize,
    kernel: usize,
    stride: usize,
    rng: &mut impl Rng,
) -> Convolution<F> {
    let options = ConvOptions::new().stride(stride).padding(kernel / 2);
    Convolution::new(inputs, outputs, kernel, options, rng).without_bias()
}

impl<F: Real> ResNet<F> {
    pub fn new(classes: usize, rng: &mut impl Rng) -> Self {
        let mut stage = |inputs, outputs| {
            Stage(
                Block::new(inputs, outputs, rng),
                Block::new(outputs, outputs, rng),
            )
        };
        Self {
            layer1: stage(64, 64),
            layer2: stage(64, 128),
            layer3: stage(128, 256),
            layer4: stage(256, 512),
            conv1: convolution(3, 64, 7, 2, rng),
            bn1: BatchNorm::new(64),
            fc: Linear::new(512, classes, rng),
        }
    }
}

impl<F: Real> Block<F> {
    fn new(inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let stride = outputs / inputs;
        Self {
            conv1: convolution(inputs, outputs, 3, stride, rng),
            bn1: BatchNorm::new(outputs),
            conv2: convolution(outputs, outputs, 3, 1, rng),
            bn2: BatchNorm::new(outputs),
            downsample: (stride > 1).then(|| {
                (
                    convolution(inputs, outputs, 1, stride, rng),
                    BatchNorm::new(outputs),
                )
            }),
        }
    }
}

#[differentiate]
fn normalise<F: Real>(norm: &mut BatchNorm<F>, x: &Tensor<F>, is_training: bool) -> Tensor<F> {
    if is_training {
        norm.forward_training(x)
    } else {
        norm.forward(x)
    }
}

#[differentiate]
impl<F: Real> Block<F> {
    fn forward(&mut self, x: &Tensor<F>, is_training: bool) -> Tensor<F> {
        let hidden = normalise(&mut self.bn1, &self.conv1.forward(x), is_training).relu();
        let residual = normalise(&mut self.bn2, &self.conv2.forward(&hidden), is_training);
        let shortcut = match &mut self.downsample {
            Some((conv, norm)) => normalise(norm, &conv.forward(x), is_training),
            None => x.clone(),
        };
        (residual + shortcut).relu()
    }
}

#[differentiate]
impl<F: Real> Stage<F> {
    fn forward(&mut self, x: &Tensor<F>, is_training: bool) -> Tensor<F> {
        self.1.forward(&self.0.forward(x, is_training), is_training)
    }
}

#[differentiate]
impl<F: Real> ResNet<F> {
    /// From `[batch, 3, height, width]` to the logits. Training moves the running statistics.
    pub fn forward(&mut self, images: &Tensor<F>, is_training: bool) -> Tensor<F> {
        let x = normalise(&mut self.bn1, &self.conv1.forward(images), is_training);
        let x = self
            .layer1
            .forward(&x.relu().max_pool2d_padded(3, 2, 1), is_training);
        let x = self.layer2.forward(&x, is_training);
        let x = self.layer3.forward(&x, is_training);
        let x = self.layer4.forward(&x, is_training);
        self.fc.forward(&x.mean_over(&[2, 3]))
    }
}

#[differentiate(wrt(model))]
pub fn loss<F: Real>(model: &mut ResNet<F>, images: &Tensor<F>, labels: &[usize]) -> F {
    cross_entropy(&model.forward(images, true), labels)
}
