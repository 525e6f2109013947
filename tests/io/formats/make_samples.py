"""Writes data/formats with other people's encoders: make_samples.py FOLDER.

A file KIND_variant.ext holds the same picture as the reference KIND.*. Lossy files, of the kind
"lossy", have no reference. lossy_mosaic.dng comes from the encoder in test_formats_dng.py.
Needs ImageMagick, ffmpeg, oiiotool, tiffcp, avifenc, cjpeg, cjxl and GDCM's programs.
"""

import os
import subprocess
import sys

import numpy as np
import tifffile
from PIL import Image

COMMANDS = """
convert rgb.png BMP2:rgb_os2.bmp
convert rgb.png BMP3:rgb_v3.bmp
convert rgba.png rgba_v5.bmp
convert few.png -type palette -compress RLE BMP3:few_rle.bmp
convert few.png -type palette -compress none BMP3:few_4bit.bmp
convert bits.png -type bilevel BMP3:bits_1bit.bmp
convert rgb.png -compress none rgb_text.ppm
convert rgb.png rgb_binary.ppm
cjpeg -outfile lossy_baseline.jpg rgb_binary.ppm
cjpeg -progressive -outfile lossy_progressive.jpg rgb_binary.ppm
cjpeg -restart 1B -outfile lossy_restarts.jpg rgb_binary.ppm
cjpeg -arithmetic -outfile lossy_arithmetic.jpg rgb_binary.ppm
convert rgba.png -strip -interlace PNG rgba_interlaced.png
convert rgba.png rgba_tuples.pam
convert bits.png bits_binary.pbm
convert bits.png -compress none bits_text.pbm
convert few.png -interlace GIF few_interlaced.gif
convert rgb.png SUN:rgb_plain.ras
convert few.png -type palette SUN:few_palette.ras
convert bits.png -type bilevel SUN:bits_1bit.ras
ffmpeg -i grey.png grey_runs.ras
ffmpeg -i rgb.png rgb_own.qoi
ffmpeg -i rgba.png rgba_own.qoi
ffmpeg -i few.png few_runs.qoi
ffmpeg -i rgba.png rgba_runs.tga
ffmpeg -i few.png few_runs.tga
ffmpeg -i grey.png -rle 0 grey_plain.tga
convert few.png -type palette -orient TopLeft few_mapped.tga
convert rgb.png lossy_vp8.webp
convert rgb.png rgb_lossless.jp2
convert rgba.png rgba_lossless.jp2
convert deep.png deep_lossless.j2k
cjxl -d 0 bits.png bits_lossless.jxl
cjxl -d 0 rgb.png rgb_lossless.jxl
cjxl -d 0 --container=1 rgba.png rgba_boxed.jxl
cjxl -d 0 deep.png deep_lossless.jxl
convert ten.ppm -depth 16 stretched.png
cjxl -d 0 --override_bitdepth=10 stretched.png ten_lossless.jxl
cjxl lossy_baseline.jpg lossy_from_jpeg.jxl
cjxl -d 0 float.pfm float_lossless.jxl
avifenc -l rgb.png rgb_lossless.avif
avifenc -l --cicp 2/2/0 rgb.png rgb_untagged.avif
avifenc -l rgba.png rgba_lossless.avif
avifenc -l --grid 2x2 wide.png wide_grid.avif
avifenc -l --irot 1 turned.png rgb_turned.avif
avifenc -y 420 -d 10 --irot 3 rgb.png lossy_420.avif
convert rgb.png lossy_hevc.heic
convert rgb.png -compress lzw -define tiff:rows-per-strip=4 rgb_lzw.tif
convert rgba.png -compress zip -interlace plane rgba_planar.tif
convert deep.png -define tiff:endian=msb -define tiff:tile-geometry=16x16 deep_tiled.tif
convert few.png -type palette few_palette.tif
convert bits.png -compress group4 bits_fax.tif
oiiotool ten.ppm -d uint10 -o ten_packed.tif
convert rgb.png -colorspace YCbCr -compress jpeg lossy_jpeg.tif
convert frames_whole.gif -coalesce -type TrueColor -compress zip frames_pages.tif
convert frames_whole.gif -coalesce PNG24:frame%d.png
cjxl -d 0 uncropped.png frames_lossless.jxl
avifenc -l --fps 10 frame0.png frame1.png frame2.png frames_lossless.avif
convert frames_whole.gif -layers optimize frames_patches.gif
oiiotool float.pfm -d float --compression none -o float_none.exr
oiiotool float.pfm -d half --compression rle -o float_rle.exr
oiiotool float.pfm -d half --compression zips -o float_zips.exr
oiiotool float.pfm -d half -d G=float --compression zip -o float_mixed.exr
oiiotool float.pfm -d half --compression piz -o float_piz.exr
oiiotool float.pfm -d half --compression pxr24 --tile 16 8 -o float_pxr24_tiled.exr
oiiotool float.pfm -d half --compression zip --tile 16 8 -o float_zip_tiled.exr
oiiotool float.pfm -d half --compression dwaa -o lossy_dwaa.exr
oiiotool float.pfm -d half --compression b44 -o lossy_b44.exr
oiiotool float.pfm -d half --tile 16 16 -otex lossy_mipmap.exr
oiiotool float.pfm -d float --compression zip --tile 16 16 -o float_predicted.tif
oiiotool float.pfm --attrib tiff:half 1 -d half --compression lzw -o float_half.tif
tiffcp -B -f lsb2msb -c zip:2 deep_tiled.tif deep_reversed.tif
ffmpeg -i lossy_vp8.webp -c:v jpeg2000 -pix_fmt yuv420p lossy_420.jp2
oiiotool float.pfm -o float_runs.hdr
convert rgba.png rgba_plain.dpx
oiiotool float.pfm --ch R,A=B,Z=G --deepen -o near.exr
oiiotool near.exr float.pfm --ch R=G,A=R,Z=B --deepen --deepmerge -o lossy_deep.exr
convert rgba.png rgba_runs.sgi
convert rgb.png rgb_planes.pcx
convert few.png -type palette few_palette.pcx
convert bits.png bits_source.xbm
convert rgb.png rgb_direct.xwd
convert few.png -type palette few_mapped.xwd
convert few.png few_source.xpm
convert rgba.png rgba_bitmap.ico
convert few.png -type palette few_masked.ico
convert rgb.png -compress rle rgb_runs.psd
convert deep.png -compress zip deep_large.psb
convert rgba.png -define dds:compression=none rgba_plain.dds
convert wide.png -resize 16x16 -define dds:compression=dxt5 lossy_levels.dds
gdcmimg rgb_binary.ppm rgb_plain.dcm
gdcmconv --deflated rgb_plain.dcm rgb_deflated.dcm
convert grey.png -crop 20x18+0+0 even.pgm
gdcmimg even.pgm even.dcm
gdcmconv --rle even.dcm lossy_runs.dcm
gdcmconv --j2k rgb_plain.dcm rgb_j2k.dcm
gdcmconv --jpeg rgb_plain.dcm rgb_jpeg.dcm
"""


def write_references() -> None:
    random = np.random.default_rng(1)
    size = (19, 21)
    rgba = random.integers(0, 256, (*size, 4), np.uint8)
    rgba[2:9] = rgba[2, 0]
    rgba[12, :, 3] = 0
    colours = random.integers(0, 256, (11, 3), np.uint8)
    few = colours[random.integers(0, 11, (19, 7)).repeat(3, axis=1)]
    wide = random.integers(0, 256, (4, 4, 3), np.uint8).repeat(32, axis=0).repeat(32, axis=1)
    rgb = rgba[..., :3]
    for name, pixels in {"rgba": rgba, "rgb": rgb, "grey": rgba[..., 0], "few": few, "wide": wide,
                         "bits": rgba[..., 0] > 127, "turned": np.rot90(rgb, -1)}.items():
        Image.fromarray(pixels).save(f"{name}.png")

    Image.fromarray(few).quantize().save("few_bare.dib")
    Image.fromarray(rgba).save("rgba_lossless.webp", lossless=True, exact=True)

    np.save("rgba_plain.npy", rgba)
    np.save("rgb_fortran.npy", np.asfortranarray(rgb.transpose(2, 0, 1).astype(">u2") * 257, ">u2"))

    frames = [few.copy() for _ in range(3)]
    frames[1][3:8, 4:9] = colours[0]
    frames[2][10:12] = colours[1]
    first, *rest = map(Image.fromarray, frames)
    first.save("frames.png", save_all=True, append_images=rest, duration=100)
    # cjxl 0.7 loses what lies round a frame that is only a patch.
    first.save("uncropped.png", save_all=True, append_images=rest, duration=100, disposal=1)
    first.save("frames_whole.gif", save_all=True, append_images=rest, duration=100)
    first.save("frames_lossless.webp", save_all=True, append_images=rest, lossless=True,
               duration=100)

    for name, maxval in ("deep_binary", 65535), ("ten", 1023):
        samples = random.integers(0, maxval + 1, (*size, 3)).astype(">u2")
        with open(f"{name}.ppm", "wb") as file:
            file.write(b"P6 21 19 %d\n" % maxval + samples.tobytes())
    subprocess.run(["convert", "deep_binary.ppm", "-strip", "deep.png"], check=True)

    # Multiples of 1/128 below 2 are exact as halves and as Radiance's RGBE.
    floats = (rgb / 128).astype("<f4")
    for name, scale, form in ("float", -1, "<f4"), ("float_msb", 1, ">f4"):
        with open(f"{name}.pfm", "wb") as file:
            file.write(b"PF\n21 19\n%d\n" % scale + floats[::-1].astype(form).tobytes())
    tifffile.imwrite("float_double.tif", floats.astype("f8"), photometric="rgb", bigtiff=True,
                     compression="zlib")


def main() -> None:
    os.chdir(sys.argv[1])
    write_references()
    for line in COMMANDS.strip().splitlines():
        words = line.split()
        if words[0] == "ffmpeg":
            words[1:1] = ["-y", "-v", "error"]
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    for name in ("turned.png", "stretched.png", "uncropped.png", "frame0.png", "frame1.png",
                 "frame2.png", "even.pgm", "even.dcm", "near.exr"):
        os.remove(name)


if __name__ == "__main__":
    main()
