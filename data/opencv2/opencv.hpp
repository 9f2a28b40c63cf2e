// For a user's file, where OpenCV's own header of this name is not installed: the modules that are.
#pragma once

#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#if __has_include(<opencv2/highgui.hpp>)
#include <opencv2/highgui.hpp>
#endif
