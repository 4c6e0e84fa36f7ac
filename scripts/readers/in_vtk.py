"""Runs in a Python that has VTK, for scripts/check-exports: reads grids as ParaView does.

in_vtk.py FILE... prints the points or the cells' centres of each, and its arrays, as JSON.
"""

import json
import sys
from typing import Any

from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLUnstructuredGridReader


def read(file: str) -> dict[str, Any]:
    is_image = file.endswith(".vti")
    source = vtkXMLImageDataReader() if is_image else vtkXMLUnstructuredGridReader()
    source.AddObserver("ErrorEvent", lambda *_: sys.exit(f"VTK cannot read {file}"))
    source.SetFileName(file)
    source.Update()
    grid = source.GetOutput()
    if is_image:
        centers = vtkCellCenters()
        centers.SetInputData(grid)
        centers.Update()
        grid = centers.GetOutput()
    data = grid.GetPointData()
    arrays = {
        data.GetArrayName(n): vtk_to_numpy(data.GetArray(n)).tolist() for n in range(data.GetNumberOfArrays())
    }
    return arrays | {"points": [grid.GetPoint(n) for n in range(grid.GetNumberOfPoints())]}


print(json.dumps([read(file) for file in sys.argv[1:]]))
