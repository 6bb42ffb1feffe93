"""Compares EDSR, WDSR and SRGAN (before its adversarial phase) with bicubic enlargement, on validation patients."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from common import LABELS, SHARED, hardware, use_own_state

from scanloom.config.loading import load_config
from scanloom.pipeline.local import up_to_split
from scanloom.pipeline.run_folder import claim_folder
from scanloom.pipeline.steps.super_resolve import SuperResolved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LABELS)
    parser.add_argument("--minutes", type=float, default=1, help="for training each network")
    parser.add_argument("--scale", type=int, default=4)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        use_own_state(Path(scratch))
        for method in "edsr", "wdsr", "srgan":
            own = {"method": method, "scale": args.scale, "share": 0.5, "adversarial_share": 0}
            settings = {"minutes": 2 * args.minutes, "data.validation_share": 1 / 3, "super_resolution": own}
            with claim_folder(SHARED / "data" / args.data, Path(scratch, "run"), load_config(None, settings)) as run:
                runner = up_to_split(run)
                runner.run_until("super_resolve")
            resolved = runner.result("super_resolve", SuperResolved)
            found = resolved.fidelity
            print(
                f"{resolved.generator.title}, {resolved.history.steps} steps, {found.patients} patients: "
                f"PSNR {found.psnr:.3f} against {found.bicubic_psnr:.3f} dB, "
                f"SSIM {found.ssim:.4f} against {found.bicubic_ssim:.4f}"
            )
    print(hardware())


if __name__ == "__main__":
    main()
