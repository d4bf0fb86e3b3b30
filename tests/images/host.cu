// Compiled as plain C, so that its object has no device code.
int main(void) {
    return 0;
}
