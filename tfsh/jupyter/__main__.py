"""Where the kernel's process starts. Jupyter runs this, with the file that says how to connect."""

from tfsh.startup import prepare_numpy

if __name__ == "__main__":
    prepare_numpy()
    from ipykernel.kernelapp import IPKernelApp

    from tfsh.jupyter.kernel import TfshKernel

    IPKernelApp.launch_instance(kernel_class=TfshKernel)
