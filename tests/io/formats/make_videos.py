"""Writes data/videos with FFmpeg: make_videos.py FOLDER.

There is a small file for each listed codec and container, named CODEC.EXTENSION. FFmpeg has no
encoder for WMV 9 and VC-1, whose files are those that test_video_formats.py codes.
"""

import subprocess
import sys

# The name, the size if the codec cannot take the usual one, and the encoder.
FILES = """
h264.mp4 libx264 -bsf:v filter_units=remove_types=6
h264.mkv libx264 -bsf:v filter_units=remove_types=6
h264.m2ts libx264 -bsf:v filter_units=remove_types=6
h264.flv libx264 -bsf:v filter_units=remove_types=6
h264.h264 libx264 -bsf:v filter_units=remove_types=6
h264.m4v libx264 -bsf:v filter_units=remove_types=6 -g 2 -movflags frag_keyframe+empty_moov
hevc.mp4 libx265 -x265-params log-level=0:info=0:hash=1
hevc.hevc libx265 -x265-params log-level=0:info=0
av1.obu libaom-av1
vp8.ivf libvpx
vp9.webm libvpx-vp9
mpeg1video.m1v mpeg1video
mpeg2video.vob mpeg2video
mpeg2video.mxf mpeg2video
mpeg4.m4v mpeg4 -f m4v
mpeg4.avi mpeg4
theora.ogv 32x32 libtheora
h261.avi 176x144 h261 -q:v 31
h263.h263 128x96 h263 -q:v 31
flv1.flv flv
msmpeg4v2.avi msmpeg4v2
msmpeg4v3.avi msmpeg4
wmv1.wmv wmv1 -packet_size 512
wmv2.wmv wmv2 -packet_size 512
svq1.mov svq1 -pix_fmt yuv410p
cinepak.mov cinepak -pix_fmt rgb24
msvideo1.avi msvideo1 -pix_fmt rgb555le
mjpeg.avi mjpeg -pix_fmt yuvj420p
jpeg2000.mov jpeg2000
prores.mov prores_ks -pix_fmt yuva444p10le
dnxhd.dnxhd 256x120 dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -frames:v 1
cfhd.mov 64x32 cfhd -pix_fmt yuv422p10le -frames:v 1
dvvideo.dv 720x576 dvvideo -frames:v 1
speedhq.mov 96x64 speedhq -q:v 20
hap.mov hap -pix_fmt rgba
dirac.mkv 32x16 vc2 -b:v 100k
rawvideo.nut rawvideo
rawvideo.y4m wrapped_avframe
v210.mov v210 -pix_fmt yuv422p10le
v308.mov v308 -pix_fmt yuv444p
v410.mov v410 -pix_fmt yuv444p10le
r210.mov r210 -pix_fmt gbrp10le
r10k.mov r10k -pix_fmt gbrp10le
ffv1.mkv ffv1
huffyuv.mkv huffyuv -pix_fmt yuv422p
ffvhuff.mkv ffvhuff
utvideo.mkv utvideo
magicyuv.mkv magicyuv
png.mov png -pix_fmt rgba
jpegls.mkv jpegls -pix_fmt rgb24
qtrle.mov qtrle -pix_fmt argb
zmbv.avi zmbv -pix_fmt pal8
flashsv.flv flashsv -pix_fmt bgr24
"""

for line in FILES.strip().splitlines():
    name, *words = line.split()
    size = words.pop(0) if words[0][0].isdigit() else "16x16"
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", f"testsrc=s={size}",
                    "-frames:v", "3", "-pix_fmt", "yuv420p", "-c:v", *words, "-bitexact", name],
                   cwd=sys.argv[1], check=True)
