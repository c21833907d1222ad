"""Score a power bundle, by default the shipped one, on unseen Rayleigh channels."""

import argparse

from radiofix.power.neural import PowerNet, shipped_net
from radiofix_training.power.scoring import CHANNEL_SETS, score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", nargs="?")
    parser.add_argument("--channel-sets", type=int, default=CHANNEL_SETS)
    options = parser.parse_args()
    net = PowerNet.load(options.bundle) if options.bundle else shipped_net()
    print("| Net | Channels | Median KL | Mean rate loss | `auto` falls back |")
    print("|---|---|---|---|---|")
    for channels in [count for count in (5, 64) if net.fits(count)] or [net.card.max_channels]:
        kl, loss, fallback = score(net, channels, options.channel_sets)
        print(f"| {net.name} | {channels} | {kl:.2g} | {100 * loss:.2g}% | {fallback:.3%} |")


if __name__ == "__main__":
    main()
