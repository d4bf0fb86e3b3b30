//! Runs one transformer block on fixed weights, and prints what it predicts.

use candle_core::{D, DType, Device, Result, Tensor};

const TOKENS: usize = 512;
const WIDTH: usize = 256;

fn weights(rows: usize, columns: usize, seed: usize, gpu: &Device) -> Result<Tensor> {
    let values =
        (0..rows * columns).map(|i| ((i * 7919 + seed * 104_729) % 2003) as f32 / 1e4 - 0.1);
    Tensor::from_vec(values.collect(), (rows, columns), gpu)
}

fn normalize(x: &Tensor) -> Result<Tensor> {
    x.broadcast_div(&(x.sqr()?.mean_keepdim(D::Minus1)? + 1e-5)?.sqrt()?)
}

fn softmax(x: &Tensor) -> Result<Tensor> {
    let powers = x.broadcast_sub(&x.max_keepdim(D::Minus1)?)?.exp()?;
    powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)
}

fn main() -> Result<()> {
    let gpu = Device::new_cuda(0)?;
    let project = |x: &Tensor, seed| x.matmul(&weights(WIDTH, WIDTH, seed, &gpu)?);
    let embeddings = weights(TOKENS, WIDTH, 0, &gpu)?;
    let x = embeddings.index_select(&Tensor::new(&[1u32, 17, 301, 42, 8, 499], &gpu)?, 0)?;

    let normal = normalize(&x)?;
    let scores = project(&normal, 1)?.matmul(&project(&normal, 2)?.t()?)?;
    let x = (softmax(&(scores / (WIDTH as f64).sqrt())?)?.matmul(&project(&normal, 3)?)? + x)?;
    let normal = normalize(&x)?;
    let x = (project(&(project(&normal, 4)?.silu()? * project(&normal, 5)?)?, 6)? + x)?;

    let logits = normalize(&x)?.matmul(&embeddings.t()?)?;
    println!("{:?}", logits.argmax(D::Minus1)?.to_vec1::<u32>()?);
    let best = logits.max(D::Minus1)?.to_dtype(DType::F64)?;
    println!("{:?}", best.to_vec1::<f64>()?);
    Ok(())
}
