import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from samples import write_2d_dataset
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import scanloom
from scanloom.errors import InputError
from scanloom.metrics.fidelity import psnr, ssim
from scanloom.networks.device import Device
from scanloom.networks.pretrained import load_features
from scanloom.networks.super_resolution import GENERATORS, Discriminator, Srgan, ToOneChannel
from scanloom.planning import chain
from scanloom.portable.transforms import super_resolution
from scanloom.training.restoration import Adversarial

CPU = Device("cpu", has_bfloat16=False)


@pytest.mark.parametrize("method", GENERATORS)
@pytest.mark.parametrize("scale", [2, 4])
def test_tiles_leave_no_seam(method, scale, monkeypatch):
    torch.manual_seed(0)
    generator, plane = GENERATORS[method](scale=scale, blocks=2, width=4).eval(), torch.randn(45, 61)
    for parameter in generator.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    monkeypatch.setattr(super_resolution, "TILE_SIDE", 20)
    whole = generator(plane[None, None])[0, 0].detach().numpy()
    np.testing.assert_allclose(
        chain.super_resolution(generator, None, CPU).enlarge_slice(plane.numpy()), whole, atol=1e-5 * abs(whole).max()
    )


@pytest.mark.parametrize("shape", [(20, 13), (1, 3)])
def test_srgans_last_layer_is_a_plain_convolution(shape):
    torch.manual_seed(0)
    layer, features = ToOneChannel(4, 9), torch.randn(2, 4, *shape)
    torch.testing.assert_close(layer(features), torch.nn.functional.conv2d(features, layer.weight, layer.bias, 1, 4))


def test_psnr_and_ssim_agree_with_scikit_image():
    random = np.random.default_rng(0)
    real = random.random((40, 50), np.float32)
    noisy = real + random.normal(0, 0.2, real.shape).astype(np.float32)
    assert psnr(real, noisy, 1) == pytest.approx(peak_signal_noise_ratio(real, noisy, data_range=1), abs=1e-4)
    expected = structural_similarity(real, noisy, data_range=1, gaussian_weights=True, use_sample_covariance=False)
    assert ssim(real, noisy, 1) == pytest.approx(expected, abs=1e-4)


def test_the_perceptual_loss_uses_the_given_weights_and_never_random_ones(tmp_path):
    stored = timm.create_model("resnet10t").state_dict()
    save_file(stored, tmp_path / "w.safetensors")
    features = load_features("resnet10t", tmp_path / "w.safetensors")
    crops, generator = torch.randn(8, 1, 32, 32), Srgan(scale=2, blocks=1, width=4)
    objective = Adversarial(generator, crops, crops, CPU, discriminator=Discriminator(4), share=0.5, features=features)
    assert "perceptual_loss" not in objective.step(0, 0.4, np.random.default_rng(0))
    assert objective.step(1, 0.6, np.random.default_rng(0))["perceptual_loss"] > 0
    assert all(torch.equal(tensor, stored[name]) for name, tensor in features.state_dict().items())
    for name in "resnet18", "no_such_network":
        with pytest.raises(InputError, match="cannot be loaded"):
            load_features(name, tmp_path / "w.safetensors")


@pytest.mark.slow
def test_given_weights_replace_training_and_bicubic_needs_none(tmp_path):
    data = write_2d_dataset(tmp_path / "data", "abcdef")

    def run(out, **settings):
        scanloom.run(data, tmp_path / out, name="enlarged", steps=30, settings={"super_resolution": settings})
        return scanloom.load_model(tmp_path / out), (tmp_path / out / "report.html").read_text()

    _, page = run("fitted", method="wdsr", blocks=2, width=6)
    assert "WDSR x2" in page and "SSIM" in page
    file = tmp_path / "fitted/model/super_resolution.safetensors"
    model, page = run("given", method="wdsr", weights=str(file))
    assert (tmp_path / "given/model" / file.name).read_bytes() == file.read_bytes()
    assert "with the given weights" in page and "1 fold of 30 steps" in page
    with pytest.raises(InputError, match="weights of scanloom's WDSR x4"):
        run("wrong", method="wdsr", scale=4, weights=str(file))

    model, page = run("control", method="bicubic", scale=4)
    assert "1 fold of 30 steps" in page and model.predict(data / "images/a.png").shape == (32, 32)
