first
#include "second.h"
