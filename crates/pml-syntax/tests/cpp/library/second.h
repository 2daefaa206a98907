#define FROM_SECOND 2
second